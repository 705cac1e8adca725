package codex_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/testkit"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tool/kit"
	"agentrelay.invalid/relay/core/internal/tools/codex"
	"agentrelay.invalid/relay/core/internal/tools/tooltest"
)

func TestSeveralFolders(t *testing.T) {
	h := tooltest.NewHome(t)
	h.Write(".codex/config.toml", "")
	h.Write("work/config.toml", "")
	usual, work := filepath.Join(h.Dir, ".codex"), filepath.Join(h.Dir, "work")
	found := testkit.Snapshot(t, h.Dir)
	expect := func(folders ...string) {
		t.Helper()
		stored, err := record.Load(host.FolderOf(h.Host))
		testkit.Must(t, err)
		if got := kit.Folders(tool.EnvOf(h.Host, host.FolderOf(h.Host), stored, codex.ID)); !slices.Equal(got, folders) {
			t.Errorf("sessions are looked for in %q, want %q", got, folders)
		}
		for _, folder := range []string{usual, work} {
			if _, err := os.Stat(filepath.Join(folder, "rules/agent-relay.rules")); (err == nil) != slices.Contains(folders, folder) {
				t.Errorf("the rules in %s: %v", folder, err)
			}
		}
	}
	setup := core.Job{Operation: core.Setup}
	h.Run(setup)
	usualEnv, workEnv := h.Host.Env, append(slices.Clone(h.Host.Env), "CODEX_HOME="+work)

	h.Host.Env = workEnv
	h.Run(setup)
	expect(usual, work)
	h.Host.Env = usualEnv
	h.Run(setup)
	expect(usual, work)

	// A folder that is unticked stays so, until the tool is named with that folder in use.
	survey, err := core.Detect(h.Host, core.Request{})
	testkit.Must(t, err)
	choices, err := survey.Choices()
	testkit.Must(t, err)
	choices.Targets[0].Ticked = false
	plan, err := survey.Setup(choices)
	testkit.Must(t, err)
	_, err = plan.Apply(t.Context(), nil)
	testkit.Must(t, err)
	h.Run(setup)
	expect(work)
	h.Run(core.Job{Operation: core.Setup, Request: core.Request{Tools: []string{codex.ID}}})
	expect(work, usual)

	h.Run(core.Job{Operation: core.Uninstall})
	found.Check(t, h.Dir)
}
