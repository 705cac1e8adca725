package opencode

import (
	"bytes"
	"regexp"

	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/tool/ownfile"
)

// exportsSetup matches a default export with the function without which OpenCode 2 rejects a plugin.
var exportsSetup = regexp.MustCompile(`(?m)^export default \{[^}]*\bsetup\b`)

// checkVersion2 says when OpenCode 2 rejects a plugin that setup leaves as it is.
func (p *planner) checkVersion2() []finding.Finding {
	if exportsSetup.Match(p.Text) {
		return nil
	}
	found := finding.Finding{
		Level: finding.Fault, Code: "plugin-rejected", Path: p.Path, Fix: ownfile.RestoreOurs,
		Cause: "The plugin exports no setup function, so OpenCode 2 rejects it and gets no messages.",
	}
	if p.upstream { // relay does not know how that plugin spells its exports
		found.Cause = "Agent Relay's own plugin seems to export no setup function. Without one, OpenCode 2 rejects it."
		found.Fix = "Update Agent Relay, or delete the file and run `relay init --yes`."
	}
	if p.upstream || onlyVersion1HasRun(p.Host, p.config()) {
		found.Level = finding.Warning
	}
	return []finding.Finding{found}
}

// unsafeSign is in every released plugin that judged commands by a list of dangerous characters.
const unsafeSign = "function reachesBeyondProbe("

func isUnsafe(code []byte) bool { return bytes.Contains(code, []byte(unsafeSign)) }

func unsafePlugin(path string) finding.Finding {
	fault := finding.Drift("plugin-unsafe", path,
		"The plugin is from an earlier release, and is unsafe: where OpenCode 1 is set to ask, it lets a hostile message run any command with no prompt.")
	fault.Fix = "Run `relay init --yes`, then restart OpenCode."
	return fault
}

// unsafeEditedPlugin has another cure, because setup does not replace an edited plugin.
func unsafeEditedPlugin(path string) finding.Finding {
	fault := unsafePlugin(path)
	fault.Repairable = false
	fault.Fix = "Delete the file, which you have edited. " + fault.Fix
	return fault
}
