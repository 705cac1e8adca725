package omp

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/match"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/plainyaml"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tool/ownfile"
)

// check names the settings that keep the extension from loading, or stop relay's commands.
func check(env tool.Env, want tool.Want, folder string, _ tool.Report) []finding.Finding {
	var found finding.List
	project := filepath.Join(env.Host.WorkDir, ".omp")
	files := readSettings(filepath.Join(folder, "config.yaml"), filepath.Join(folder, "config.yml"),
		filepath.Join(project, "settings.json"), filepath.Join(project, "config.yml"))

	for _, off := range []struct{ list, entry string }{{"disabledExtensions", "extension-module:agent-relay-omp"}, {"disabledProviders", "native"}} {
		entries, path := files.get(off.list)
		if slices.ContainsFunc(entries.Array(), func(entry gjson.Result) bool { return entry.Str == off.entry }) {
			found.Fault("extension-disabled", path, fmt.Sprintf("%q in %s turns relay's extension off, so no session joins.", off.entry, off.list), "Remove that entry.")
		}
	}
	if enabled, path := files.get("bash.enabled"); enabled.Type == gjson.False {
		found.Fault("shell-off", path, "bash.enabled is false, so oh-my-pi cannot read or answer messages.", "Remove that setting.")
		return found
	}
	var asks finding.List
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
	approval, shellPath := files.get("tools.approval.bash")
	forShell := strings.ToLower(approval.Str)
	patterns, patternsPath := files.get("bash.patterns")
	onlyStars := strings.NewReplacer(`\`, `\\`, "?", `\?`)
	for _, rule := range patterns.Array() {
		if pattern := rule.Get("match").Str; forShell != "deny" && match.Match(command, onlyStars.Replace(pattern)) {
			return strings.ToLower(rule.Get("approval").Str), fmt.Sprintf("%q in bash.patterns", pattern), patternsPath
		}
	}
	if forShell != "" {
		return forShell, "tools.approval.bash", shellPath
	}
	if mode, path := files.get("tools.approvalMode"); mode.Str == "always-ask" || mode.Str == "write" {
		return "prompt", "tools.approvalMode", path
	}
	return "allow", "", ""
}

// settingsFiles has the weakest first.
type settingsFiles []settingsFile

type settingsFile struct {
	path   string
	values gjson.Result
}

// readSettings takes a file that cannot be read as empty: oh-my-pi itself says so at its start.
func readSettings(paths ...string) (files settingsFiles) {
	for _, path := range paths {
		data, _ := disk.ReadFile(path, ownfile.MaxSize)
		files = append(files, settingsFile{path, plainyaml.Read(string(data))})
	}
	return files
}

// get returns a setting from the strongest file that has it, and that file.
func (files settingsFiles) get(name string) (value gjson.Result, path string) {
	for _, file := range files {
		if found := file.values.Get(name); found.Type != gjson.Null {
			value, path = found, file.path
		}
	}
	return value, path
}
