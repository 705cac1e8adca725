package copilot_test

import (
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/copilot"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/tools/tooltest"
)

func TestContract(t *testing.T) {
	tooltest.Contract(t, tooltest.Subject{
		ID:      copilot.ID,
		Prepare: func(h *tooltest.Home) { h.Write(".copilot/settings.json", "{\n  \"theme\": \"dim\"\n}\n") },
	})
}

func TestSettingsThatDefeatTheSetupAreNamed(t *testing.T) {
	const user, managed = ".copilot/settings.json", "MANAGED"
	for _, c := range []struct{ file, text, want string }{
		{user, `{"extensions": {"mode": "disabled"}}`, "extension-disabled"},
		{user, `{"extensions": {"disabledExtensions": ["user:agent-relay"]}}`, "extension-disabled"},
		{user, `{"extensions": {"disabledExtensions": ["user:other"]}}`, ""},
		{user, `{"enabledFeatureFlags": {"EXTENSIONS": false}}`, "extensions-flag-overruled"},
		{user, `{"disableAllHooks": true, /* for now */}`, "hooks-disabled"},
		{user, `{"disabledHooks": ["5c6a"]}`, "hook-disabled"},
		{user, `{"sandbox": {"enabled": true}}`, "sandbox-on"},
		{user, `{"sandbox": {"enabled": true, "userPolicy": {"filesystem": {"readonlyPaths": ["/"]}}}}`, "shell-asks"},
		{"../.claude/settings.local.json", `{"disableAllHooks": true}`, "hooks-disabled"},
		{".copilot/hooks/zz-mine.json", `{"hooks": {"permissionRequest": []}}`, "hook-yields"},
		{managed, `{"allowManagedHooksOnly": true}`, "hooks-disabled"},
		{managed, `{"permissions": {"deny": ["Shell"]}}`, "shell-denied"},
		{managed, `{"permissions": {"ask": ["Shell(git push *)"]}}`, "shell-asks"},
	} {
		h := tooltest.NewHome(t)
		if c.file == managed {
			testkit.Write(t, filepath.Join(h.Host.ManagedDir, "github-copilot/managed-settings.json"), c.text)
		} else {
			h.Write(c.file, c.text)
		}
		var codes []string
		for _, report := range h.Run(core.Job{Operation: record.Setup, Request: tool.Request{Tools: []string{copilot.ID}}}).Reports {
			for _, found := range report.Findings {
				codes = append(codes, found.Code)
			}
		}
		if got := strings.Join(codes, " "); got != c.want {
			t.Errorf("%s gave %q, want %q", c.text, got, c.want)
		}
	}
}
