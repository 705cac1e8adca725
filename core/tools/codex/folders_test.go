package codex_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/codex"
	"agentrelay.invalid/relay/core/tools/kit"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/tools/tooltest"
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
	setup := core.Job{Operation: record.Setup}
	h.Run(setup)
	usualEnv, workEnv := h.Host.Env, append(slices.Clone(h.Host.Env), "CODEX_HOME="+work)

	h.Host.Env = workEnv
	h.Run(setup)
	expect(usual, work)
	h.Host.Env = usualEnv
	h.Run(setup)
	expect(usual, work)

	// A folder that is unticked stays so, until the tool is named with that folder in use.
	survey, err := core.Detect(h.Host, tool.Request{})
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
	h.Run(core.Job{Operation: record.Setup, Request: tool.Request{Tools: []string{codex.ID}}})
	expect(work, usual)

	h.Run(core.Job{Operation: record.Uninstall})
	found.Check(t, h.Dir)
}
