package omp

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/match"

	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// check names the settings that keep the extension from loading, or stop relay's commands.
func check(env tool.Env, want tool.Want, folder string, _ tool.Report) []problem.Finding {
	var found problem.Findings
	project := filepath.Join(env.Host.WorkDir, ".omp")
	files := readSettings(filepath.Join(folder, "config.yaml"), filepath.Join(folder, "config.yml"),
		filepath.Join(project, "settings.json"), filepath.Join(project, "config.yml"))

	for _, off := range []struct{ list, entry string }{{"disabledExtensions", "extension-module:agent-relay-omp"}, {"disabledProviders", "native"}} {
		if entries, path := setting[[]any](files, off.list); slices.Contains(entries, any(off.entry)) {
			found.Fault("extension-disabled", path, fmt.Sprintf("%q in %s turns relay's extension off, so no session joins.", off.entry, off.list), "Remove that entry.")
		}
	}
	if enabled, path := setting[bool](files, "bash", "enabled"); path != "" && !enabled {
		found.Fault("shell-off", path, "bash.enabled is false, so oh-my-pi cannot read or answer messages.", "Remove that setting.")
		return found
	}
	var asks problem.Findings
	for _, command := range want.Choices.Speller().Examples() {
		switch policy, name, path := files.policyFor(command); policy {
		case "deny":
			found.Fault("shell-denied", path, name+" denies relay's commands, so oh-my-pi cannot read or answer messages.", "Narrow that rule, or remove it.")
			return found
		case "prompt":
			asks.Warn("shell-asks", path, name+" makes oh-my-pi ask before relay's commands too, so a message waits until you approve them.",
				"Answer its prompts. An extension cannot allow a command.")
		}
	}
	return append(found, asks[:min(1, len(asks))]...)
}

// policyFor returns "allow", "prompt" or "deny" for a command, with the setting that decides and its file.
func (files settingsFiles) policyFor(command string) (policy, name, path string) {
	forShell, shellPath := setting[string](files, "tools", "approval", "bash")
	forShell = strings.ToLower(forShell)
	patterns, patternsPath := setting[[]any](files, "bash", "patterns")
	onlyStars := strings.NewReplacer(`\`, `\\`, "?", `\?`)
	for _, entry := range patterns {
		rule, _ := entry.(map[string]any)
		pattern, _ := rule["match"].(string)
		approval, _ := rule["approval"].(string)
		if forShell != "deny" && match.Match(command, onlyStars.Replace(pattern)) {
			return strings.ToLower(approval), fmt.Sprintf("%q in bash.patterns", pattern), patternsPath
		}
	}
	if forShell != "" {
		return forShell, "tools.approval.bash", shellPath
	}
	if mode, path := setting[string](files, "tools", "approvalMode"); mode == "always-ask" || mode == "write" {
		return "prompt", "tools.approvalMode", path
	}
	return "allow", "", ""
}
