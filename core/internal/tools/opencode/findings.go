package opencode

import (
	"path/filepath"

	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/tool"
)

func (s pluginDir) outdated() finding.Finding {
	cause := "The plugin is from another build, or names another probe or socket."
	if !s.suitsVersion2() {
		cause = "The plugin is from an earlier release, and OpenCode 2 rejects it."
	}
	return finding.Drift("plugin-outdated", s.plugin(), cause)
}

func (s pluginDir) editedFindings(h host.Host, choices record.Choices) []finding.Finding {
	edited := tool.Edited{Path: s.plugin(), Noun: "plugin", Code: "plugin", Text: s.code, Ours: pluginText(choices)}
	findings := []finding.Finding{edited.JudgeScript(choices)}
	level := finding.Fault
	if onlyVersion1HasRun(h, filepath.Dir(s.folder)) {
		level = finding.Warning
	}
	if !s.suitsVersion2() {
		findings = append(findings, finding.Finding{
			Level: level, Code: "plugin-rejected", Path: s.plugin(), Fix: tool.RestoreOurs,
			Cause: "The plugin exports no setup function, so OpenCode 2 rejects it and gets no messages.",
		})
	}
	return findings
}

// upstreamFindings only warns, since relay does not know how that plugin spells its exports.
func (s pluginDir) upstreamFindings() []finding.Finding {
	if s.suitsVersion2() {
		return nil
	}
	return []finding.Finding{{
		Level: finding.Warning, Code: "plugin-rejected", Path: s.plugin(),
		Cause: "Agent Relay's own plugin seems to export no setup function. Without one, OpenCode 2 rejects it.",
		Fix:   "Update Agent Relay, or delete the file and run `relay init --yes`.",
	}}
}
