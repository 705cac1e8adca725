package copilot

import (
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tool/ownfile"
)

const settingsName = "settings.json"

// read returns one of Copilot's files, or nothing if it cannot be read.
func read(path string) []byte {
	text, _ := disk.ReadFile(path, ownfile.MaxSize)
	return text
}

// check finds what keeps the hook from allowing anything, or the extension from loading.
func check(_ tool.Env, want tool.Want, folder string, _ tool.Report) (findings []finding.Finding) {
	if _, err := want.Choices.Speller().Rules(); err != nil {
		findings = append(findings, tool.RulesWithheld("Copilot CLI", err))
	}
	path := filepath.Join(folder, settingsName)
	settings := read(path)
	disabled := gjson.GetBytes(settings, "extensions.disabledExtensions").Array()
	isOurs := func(id gjson.Result) bool { return id.String() == "user:agent-relay" }
	if gjson.GetBytes(settings, "extensions.mode").String() == "disabled" || slices.ContainsFunc(disabled, isOurs) {
		findings = append(findings, finding.Finding{
			Level: finding.Fault, Code: "extension-disabled", Path: path,
			Cause: "The extension is turned off, so no session will join.", Fix: "Turn it on with /extensions in Copilot CLI.",
		})
	}
	return findings
}
