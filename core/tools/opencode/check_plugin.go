package opencode

import (
	"bytes"
	"path/filepath"

	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/lazy"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// annotate adds what the person should know of a connected plugin.
func (p *planner) annotate(report *tool.Report) {
	if report.Outcome == tool.Unchanged {
		report.Findings = append(report.Findings, p.checkSetupExport()...)
	} else if !disk.IsFolder(filepath.Join(p.config, "node_modules")) {
		report.Notes = append(report.Notes, "With any plugin present, OpenCode 1's next start fetches a package from npm. Offline, that one start waits about 80 seconds.")
	}
	switch unsafe := bytes.Contains(p.plugin.Text, []byte(unsafeSignature)); {
	case unsafe && p.plugin.Author == ownfile.Setup:
		report.Findings = []problem.Finding{unsafePlugin(p.plugin.Path)} // in place of "outdated"
	case unsafe && p.plugin.Author == ownfile.Person:
		report.Findings = append(report.Findings, unsafeEditedPlugin(p.plugin.Path))
	}
	report.Findings = append(report.Findings, tool.RulesWithheld("an OpenCode whose shell is set to ask", p.Choices.Speller())...)
	if !p.plugin.OfOtherProduct {
		report.Findings = append(report.Findings, p.checkSettings()...)
	}
}

// exportsSetup matches a default export with the function without which OpenCode 2 rejects a plugin.
var exportsSetup = lazy.Regexp(`(?m)^export default \{[^}]*\bsetup\b`)

// checkSetupExport says when OpenCode 2 rejects a plugin that setup leaves as it is.
func (p *planner) checkSetupExport() []problem.Finding {
	if exportsSetup().Match(p.plugin.Text) {
		return nil
	}
	found := problem.Finding{
		Level: problem.Fault, Code: "plugin-rejected", Path: p.plugin.Path, Hint: ownfile.RestoreOurs,
		Cause: "The plugin exports no setup function, so OpenCode 2 rejects it and gets no messages.",
	}
	if p.plugin.OfOtherProduct { // relay does not know how that plugin spells its exports
		found.Cause = "Agent Relay's own plugin seems to export no setup function. Without one, OpenCode 2 rejects it."
		found.Hint = "Update Agent Relay, or delete the file and run `relay init --yes`."
	}
	if _, version2 := versionsInUse(p.Host, p.config); p.plugin.OfOtherProduct || !version2 {
		found.Level = problem.Warning
	}
	return []problem.Finding{found}
}

// checkSettings names the settings that keep the plugin or relay's commands from running.
func (p *planner) checkSettings() (found []problem.Finding) {
	setup := Checker{Names: names, Title: title, Host: p.Host, Folder: p.config, Speller: p.Choices.Speller()}
	version1, version2 := versionsInUse(p.Host, p.config)
	if version1 {
		found = setup.CheckVersion1()
	}
	if version2 {
		found = record.Union(found, setup.checkVersion2()...)
	}
	return found
}

// unsafeSignature is text that identifies an unsafe plugin. It is in every released plugin that judged
// commands by a list of dangerous characters.
const unsafeSignature = "function reachesBeyondProbe("

func unsafePlugin(path string) problem.Finding {
	fault := problem.Drift("plugin-unsafe", path,
		"The plugin is from an earlier release, and is unsafe: where OpenCode 1 is set to ask, it lets a hostile message run any command with no prompt.")
	fault.Hint = "Run `relay init --yes`, then restart OpenCode."
	return fault
}

// unsafeEditedPlugin has another hint, because setup does not replace an edited plugin.
func unsafeEditedPlugin(path string) problem.Finding {
	fault := unsafePlugin(path)
	fault.Repairable = false
	fault.Hint = "Delete the file, which you have edited. " + fault.Hint
	return fault
}
