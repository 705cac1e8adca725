package claude

import (
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/lazy"
	"agentrelay.invalid/relay/core/tools/tool"
)

// commandLine stands in for the path of the settings that a session was given in its flags.
const commandLine = "its command line"

// flags are those that a session was started with.
type flags struct{ tool.Flags }

// flagsOf stops at "--", after which Claude Code takes every argument for the prompt.
func flagsOf(arguments []string) flags {
	if end := slices.Index(arguments, "--"); end >= 0 {
		arguments = arguments[:end]
	}
	return flags{tool.ParseFlags(arguments)}
}

// listItem is a tool or a rule. Commas and spaces separate them, except inside parentheses.
var listItem = lazy.Regexp(`(?:\([^)]*\)?|[^, (])+`)

// list is for a flag that takes tools or rules, and whose uses add up.
func (f flags) list(names ...string) []string {
	items := []string{} // as JSON, nil would be null, which is the wrong type for a list of rules
	for _, name := range names {
		for _, value := range f.Values(name) {
			items = append(items, listItem().FindAllString(value, -1)...)
		}
	}
	return items
}

// layers returns the settings that the flags give, weakest first.
func (f flags) layers(h host.Host) (given tool.Layers) {
	for _, name := range []string{"--settings", "--managed-settings"} {
		switch value := strings.TrimSpace(f.Last(name)); {
		case strings.HasPrefix(value, "{"):
			given = append(given, parseLayer(commandLine, tool.CommandLine, []byte(value)))
		case value != "":
			// The session read this file at its start, so one that is gone is unreadable rather than empty.
			file := settingsFormat.Read(h.Abs(value))
			file.Scope = tool.CommandLine
			given = append(given, file)
		}
	}
	return append(given, tool.NewLayer(commandLine, tool.CommandLine, map[string]any{"permissions": map[string]any{
		"allow": f.list("--allowedTools", "--allowed-tools"),
		"deny":  f.list("--disallowedTools", "--disallowed-tools"),
	}}))
}

// leaveOut reports whether the flags keep a session from reading a file.
func (f flags) leaveOut(file tool.Layer) bool {
	if file.Scope == tool.Managed || file.Scope == tool.CommandLine {
		return false
	}
	name := "project"
	if file.Scope == tool.User {
		name = "user"
	} else if strings.HasSuffix(file.Path, ".local.json") {
		name = "local"
	}
	chosen := strings.FieldsFunc(f.Last("--setting-sources"), func(r rune) bool { return r == ',' || r == ' ' })
	return f.Has("--restricted") || f.Has("--setting-sources") && !slices.Contains(chosen, name)
}

// withoutShell returns the flag that leaves the Bash tool out of a session, or "".
func (f flags) withoutShell() string {
	switch tools := f.list("--tools"); {
	case slices.Contains(tools, "Bash"):
		return ""
	case f.Has("--restricted"):
		return "--restricted"
	case f.Has("--tools") && !slices.Contains(tools, "default"):
		return "--tools"
	}
	return ""
}

// loadPlugins reports whether the flags add plugins, which may come as archives or from the network.
func (f flags) loadPlugins() bool { return f.Has("--plugin-dir") || f.Has("--plugin-url") }

// mode returns the permission mode that the flags ask for, or "".
func (f flags) mode() permissionMode {
	if f.Has("--dangerously-skip-permissions") {
		return bypassMode
	}
	return permissionMode(f.Last("--permission-mode"))
}
