package opencode

import (
	"bytes"

	"agentrelay.invalid/relay/core/internal/finding"
)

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
