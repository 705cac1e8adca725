package codex_test

import (
	"os"
	"path/filepath"
	"testing"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/codex"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/tools/tooltest"
)

// A tool such as Home Manager keeps the person's skills in a read-only folder.
func TestARefusedSkillDoesNotKeepTheRulesOut(t *testing.T) {
	h := tooltest.NewHome(t)
	h.Write(".codex/skills/mine/SKILL.md", "mine")
	skills := filepath.Join(h.Dir, ".codex/skills")
	testkit.Must(t, os.Chmod(skills, 0o555))
	defer os.Chmod(skills, 0o755) //nolint:errcheck // only so that the home can be removed

	result, err := core.Job{Operation: record.Setup, Request: tool.Request{Tools: []string{codex.ID}}}.Apply(t.Context(), h.Host)
	testkit.Must(t, err)
	if _, err := os.Stat(filepath.Join(h.Dir, ".codex", codex.RulesFileName)); err != nil || result.OK() {
		t.Errorf("the rules file: %v; the reports: %+v", err, result.Reports)
	}
}
