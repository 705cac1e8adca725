package copilot_test

import (
	"strings"
	"testing"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/internal/tools/copilot"
	"agentrelay.invalid/relay/core/internal/tools/tooltest"
)

func TestContract(t *testing.T) {
	tooltest.Contract(t, tooltest.Subject{
		ID:      copilot.ID,
		Prepare: func(h *tooltest.Home) { h.Write(".copilot/settings.json", "{\n  \"theme\": \"dim\"\n}\n") },
	})
}

func TestSettingsThatDefeatTheSetupAreFaults(t *testing.T) {
	for settings, want := range map[string]string{
		`{"extensions": {"mode": "disabled"}}`:                         "extension-disabled",
		`{"extensions": {"disabledExtensions": ["user:agent-relay"]}}`: "extension-disabled",
		`{"extensions": {"disabledExtensions": ["user:other"]}}`:       "",
		`{"enabledFeatureFlags": {"EXTENSIONS": false}}`:               "extensions-flag-overruled",
	} {
		h := tooltest.NewHome(t)
		h.Write(".copilot/settings.json", settings)
		var codes []string
		for _, report := range h.Run(core.Job{Operation: core.Setup, Request: core.Request{Tools: []string{copilot.ID}}}).Reports {
			for _, found := range report.Findings {
				codes = append(codes, found.Code)
			}
		}
		if got := strings.Join(codes, " "); got != want {
			t.Errorf("%s gave %q, want %q", settings, got, want)
		}
	}
}
