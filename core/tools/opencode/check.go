package opencode

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// Checker finds the settings that keep relay's plugin or commands from running in OpenCode, or in a
// tool that is built on it. It looks at one connected folder, and a new session in the working folder.
type Checker struct {
	Names
	Title   string
	Host    host.Host
	Folder  string
	Speller grant.Speller
	// ReadOnlyAgents deny every command that is not on a list of their own.
	ReadOnlyAgents []string
	// Sandbox is the path of the setting that runs commands in a sandbox, if there is one.
	Sandbox string
}

// CheckVersion1 checks the setup as OpenCode 1 reads it.
func (s Checker) CheckVersion1() (found problem.Findings) {
	pure := s.variable("PURE")
	if slices.Contains([]string{"1", "true"}, strings.ToLower(s.Host.Getenv(pure))) {
		found.Fault("plugin-disabled", pure, pure+" is set, so "+s.Title+" loads no plugin and no session joins.", "Unset it.")
	}
	config := s.read(false)
	if sandbox := config.layers.Strongest(s.Sandbox); s.Sandbox != "" && sandbox.Bool() {
		found.Warn("sandbox-on", sandbox.Path, s.Sandbox+" is on, and relay's commands have not been tried in "+s.Title+"'s sandbox.",
			"If a session cannot read its messages, turn the sandbox off there.")
	}
	return append(found, s.checkShell(config)...)
}

// checkVersion2 checks the setup as OpenCode 2 reads it.
func (s Checker) checkVersion2() (found problem.Findings) {
	config := s.read(true)
	window := tool.Layers{settingsFormat.Read(filepath.Join(s.Folder, "cli.json"))}
	for _, plugin := range []struct {
		id string
		in tool.Layers
	}{{"agent-relay", config.layers}, {"agent-relay-window", window}} {
		if path, entry := removedBy(plugin.id, plugin.in); entry != "" {
			found.Fault("plugin-disabled", path, fmt.Sprintf("%q in plugins turns relay's plugin off, so windows do not join.", entry),
				fmt.Sprintf("Remove that entry, or add %q after it.", plugin.id))
		}
	}
	if policy := lastMatch(config.policies("plugin.use"), filepath.Join(s.Folder, "plugins", "agent-relay.js")); policy.action == deny {
		found.Fault("plugin-disabled", policy.path, policy.setting+" keeps relay's plugin from loading, so no session joins.", "Add a policy after it that allows the plugin.")
	}
	for _, command := range s.Speller.Examples() {
		if policy := lastMatch(config.policies("tool.use"), "shell:"+command); policy.action == deny {
			return append(found, s.denied(policy))
		}
	}
	return append(found, s.checkShell(config)...)
}

// removedBy returns the entry of a list of plugins that leaves a plugin off, if one does.
func removedBy(id string, layers tool.Layers) (path, entry string) {
	for _, layer := range layers {
		for _, listed := range layer.Get("plugins").Array() {
			switch target, removes := strings.CutPrefix(listed.Str, "-"); {
			case target != id && target != "*":
			case removes:
				path, entry = layer.Path, listed.Str
			default:
				path, entry = "", ""
			}
		}
	}
	return path, entry
}

func (s Checker) checkShell(config config) (found problem.Findings) {
	chosen := config.layers.Strongest("default_agent")
	agent := cmp.Or(chosen.Str, s.Agent)
	if slices.Contains(s.ReadOnlyAgents, agent) {
		found.Fault("shell-denied", chosen.Path, fmt.Sprintf("default_agent is %q, which denies relay's commands, so a new session cannot read a message.", agent),
			"Choose another default_agent, or switch the agent in each session that should get messages.")
		return found
	}
	rules := config.shellRules(agent)
	for _, command := range s.Speller.Examples() {
		deciding := lastMatch(rules, command)
		if deciding.action == deny {
			return problem.Findings{s.denied(deciding)}
		}
		// The plugin allows nothing that a rule singles out, even a rule that a later one hides.
		singlesOut := func(r rule) bool { return r.action != allow && r.pattern != "*" && matches(r.pattern, command) }
		if i := slices.IndexFunc(rules, singlesOut); i >= 0 && deciding.action != allow && len(found) == 0 {
			found.Fault("ask-rule", rules[i].path, rules[i].setting+" covers one of relay's commands, so "+s.Title+" asks before it.", "Narrow that rule, or remove it.")
		}
	}
	return found
}

func (s Checker) denied(by rule) problem.Finding {
	return problem.Finding{
		Level: problem.Fault, Code: "shell-denied", Path: by.path,
		Cause: by.setting + " denies relay's commands, so sessions of " + s.Title + " cannot read or answer messages.",
		Hint:  cmp.Or(by.hint, "Narrow that rule, or make it ask: relay's commands then run with no prompt."),
	}
}
