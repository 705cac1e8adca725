package copilot

import (
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/tool"
)

const settingsName = "settings.json"

// check finds what keeps the hook from allowing anything, or the extension from loading.
func check(_ tool.Env, want tool.Want, folder string, _ tool.Report) []finding.Finding {
	findings := tool.RulesWithheld("Copilot CLI", want.Choices.Speller())
	path := filepath.Join(folder, settingsName)
	settings := proof.ReadSettings(path)
	disabled := settings.Get("extensions.disabledExtensions").Array()
	isOurs := func(id gjson.Result) bool { return id.String() == "user:agent-relay" }
	if settings.Get("extensions.mode").String() == "disabled" || slices.ContainsFunc(disabled, isOurs) {
		findings.Fault("extension-disabled", path, "The extension is turned off, so no session will join.", "Turn it on with /extensions in Copilot CLI.")
	}
	return findings
}
