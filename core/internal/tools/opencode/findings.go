package opencode

import "agentrelay.invalid/relay/core/internal/problem"

// Telling which OpenCode is installed would mean starting it, so these hold for either.

const restoreOurs = "To go back to relay's own, delete the file and run `relay init --yes`."

func (s pluginDir) outdated() problem.Finding {
	cause := "The plugin is from another build, or names another probe or socket."
	if !s.suitsVersion2() {
		cause = "The plugin is from an earlier release, and OpenCode 2 rejects it."
	}
	return problem.Drift("plugin-outdated", s.plugin(), cause)
}

func (s pluginDir) editedFindings() []problem.Finding {
	findings := []problem.Finding{{
		Level: problem.Warning, Code: "plugin-edited", Path: s.plugin(), Fix: restoreOurs,
		Cause: "You have edited the plugin, so relay no longer updates or removes it, and cannot tell whether it works.",
	}}
	if !s.suitsVersion2() {
		findings = append(findings, problem.Finding{
			Level: problem.Fault, Code: "plugin-rejected", Path: s.plugin(), Fix: restoreOurs,
			Cause: "The plugin exports no setup function, so OpenCode 2 rejects it and gets no messages.",
		})
	}
	return findings
}

// upstreamFindings only warns, since relay does not know how that plugin spells its exports.
func (s pluginDir) upstreamFindings() []problem.Finding {
	if s.suitsVersion2() {
		return nil
	}
	return []problem.Finding{{
		Level: problem.Warning, Code: "plugin-rejected", Path: s.plugin(),
		Cause: "Agent Relay's own plugin seems to export no setup function. Without one, OpenCode 2 rejects it.",
		Fix:   "Update Agent Relay, or delete the file and run `relay init --yes`.",
	}}
}
