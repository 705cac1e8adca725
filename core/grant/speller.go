package grant

import "strings"

// Speller writes commands, rules and hooks for one probe and one socket, both given as absolute paths. If
// Probe is empty, the commands use curl.
type Speller struct {
	Probe  string
	Socket string
	Home   string // if set, a path under this folder is spelled with ~/
	Plain  bool   // use the plain command set, with one verb for each route, in place of socket-request
	// Unquoted writes the paths in rules with no quotes, for a tool that removes a command's
	// quotes before it matches a rule. It needs Plain. Such a Speller is only for rules, never for commands.
	Unquoted bool
	// ShellAlias names the shell in rules "Shell" and not "Bash", for a tool that takes both.
	ShellAlias bool
	Quoting    *Quoting // nil for the quoting that Quote uses
}

// Word returns a path as one shell word: quoted where it must be, and with ~/ if it is under Home.
func (s Speller) Word(path string) string {
	if s.Unquoted {
		return s.Written(path)
	}
	if rest, under := s.underHome(path); under {
		return "~/" + s.quoting().word(rest)
	}
	return s.quoting().word(path)
}

func (s Speller) underHome(path string) (rest string, under bool) {
	rest, under = strings.CutPrefix(path, strings.TrimSuffix(s.Home, "/")+"/")
	return rest, under && s.Home != ""
}

// Written is Word without the quotes: the path with ~/ if it is under Home, and otherwise unchanged.
func (s Speller) Written(path string) string {
	if rest, under := s.underHome(path); under {
		return "~/" + rest
	}
	return path
}

// AsWritten returns the Speller for two paths that are given as Written returns them: each is absolute or
// starts with ~/. That Speller writes the same text on every machine.
func AsWritten(probe, socket string) Speller { return Speller{Probe: probe, Socket: socket, Home: "~"} }
