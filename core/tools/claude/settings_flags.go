package claude

import (
	"regexp"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/sys/host"
)

// commandLine stands in for the path of the settings that a session was given in its flags.
const commandLine = "its command line"

// flags are the values that follow each of a session's flags, by name. Claude Code has too many
// flags to list, so a value is any word up to the next flag, and may be the first prompt instead.
type flags map[string][][]string

func parseFlags(arguments []string) flags {
	given := flags{}
	var current string
	for _, word := range arguments {
		switch uses := given[current]; {
		case word == "--":
			return given
		case strings.HasPrefix(word, "-"):
			name, value, joined := strings.Cut(word, "=")
			current = name
			given[name] = append(given[name], nil)
			if joined {
				given[name][len(given[name])-1] = []string{value}
			}
		case len(uses) > 0:
			uses[len(uses)-1] = append(uses[len(uses)-1], word)
		}
	}
	return given
}

func (f flags) has(name string) bool { return len(f[name]) > 0 }

// value is for a flag that takes one word, and whose last use wins.
func (f flags) value(name string) string {
	if uses := f[name]; len(uses) > 0 && len(uses[len(uses)-1]) > 0 {
		return uses[len(uses)-1][0]
	}
	return ""
}

// listItem is a tool or a rule. Commas and spaces part them, except inside parentheses.
var listItem = regexp.MustCompile(`(?:\([^)]*\)?|[^, (])+`)

// list is for a flag that takes tools or rules, and whose uses add up.
func (f flags) list(names ...string) (items []any) {
	for _, name := range names {
		for _, word := range slices.Concat(f[name]...) {
			for _, item := range listItem.FindAllString(word, -1) {
				items = append(items, item)
			}
		}
	}
	return items
}

// sources returns the settings that the flags give, strongest first.
func (f flags) sources(h host.Host) stack {
	given := stack{{path: commandLine, scope: flag, values: map[string]any{"permissions": map[string]any{
		"allow": f.list("--allowedTools", "--allowed-tools"),
		"deny":  f.list("--disallowedTools", "--disallowed-tools"),
	}}}}
	for _, name := range []string{"--managed-settings", "--settings"} {
		switch value := strings.TrimSpace(f.value(name)); {
		case strings.HasPrefix(value, "{"):
			given = append(given, parse(commandLine, flag, []byte(value)))
		case value != "":
			// The session read this file at its start, so one that is gone is unknown rather than empty.
			file := source{path: h.Abs(value), scope: flag}
			if text, err := readSettingsFile(file.path); err != nil {
				file.err = err
			} else {
				file = parse(file.path, flag, text)
			}
			given = append(given, file)
		}
	}
	return given
}

// leaveOut reports whether the flags keep a session from reading a file.
func (f flags) leaveOut(file source) bool {
	if file.scope == managed {
		return false
	}
	name := "project"
	if file.scope == user {
		name = "user"
	} else if strings.HasSuffix(file.path, ".local.json") {
		name = "local"
	}
	chosen := strings.FieldsFunc(f.value("--setting-sources"), func(r rune) bool { return r == ',' || r == ' ' })
	return f.has("--restricted") || f.has("--setting-sources") && !slices.Contains(chosen, name)
}

// withoutShell returns the flag that leaves the Bash tool out of a session, or "".
func (f flags) withoutShell() string {
	switch tools := f.list("--tools"); {
	case slices.Contains(tools, "Bash"):
		return ""
	case f.has("--restricted"):
		return "--restricted"
	case f.has("--tools") && !slices.Contains(tools, "default"):
		return "--tools"
	}
	return ""
}

// loadPlugins reports whether the flags add plugins, which may come as archives or from the network.
func (f flags) loadPlugins() bool { return f.has("--plugin-dir") || f.has("--plugin-url") }

// mode returns the permission mode that the flags ask for, or "".
func (f flags) mode() Mode {
	if f.has("--dangerously-skip-permissions") {
		return Bypass
	}
	return Mode(f.value("--permission-mode"))
}
