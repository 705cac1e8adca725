package codex_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/codex"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/tools/tooltest"
)

func TestSetupGoesToCodexHomeAndStaysThere(t *testing.T) {
	h := tooltest.NewHome(t)
	h.Write("work/config.toml", "")
	usual := h.Host.Env
	h.Host.Env = append(slices.Clone(usual), "CODEX_HOME="+filepath.Join(h.Dir, "work"))
	setup := core.Job{Operation: record.Setup, Request: tool.Request{Tools: []string{codex.ID}}}
	grant := h.Run(setup).Grant.ByTool[0]

	written := testkit.Read(t, filepath.Join(h.Dir, "work/rules/agent-relay.rules"))
	for _, rule := range grant.Rules {
		if !strings.Contains(written, "\n"+rule.Text+"\n") {
			t.Errorf("the file lacks the previewed %s", rule.Text)
		}
	}
	if count := strings.Count(written, "prefix_rule"); count != len(grant.Rules) {
		t.Errorf("%d rules were written, and %d previewed", count, len(grant.Rules))
	}

	h.Host.Env = usual
	again := h.Run(setup)
	findings := again.Reports[0].Findings
	if len(again.Changes) > 0 || len(findings) != 1 || findings[0].Code != "other-folder" {
		t.Errorf("without CODEX_HOME, setup changes %+v and finds %+v", again.Changes, findings)
	}
}
