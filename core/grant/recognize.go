package grant

import (
	"slices"
	"strings"
)

// Hook is a command that runs one of the probe's hooks. Its paths have ~ replaced, and its Home
// is set only if the command uses ~. Only a PermissionHook names a socket.
type Hook struct {
	Speller
	Verb string
	Bare bool // the command is a BareHook, which fails where the probe is missing
}

// ParseHook recognizes one of our hooks in any spelling, for any probe. A match does not show that this
// setup wrote the hook, so it is a reason to ask the person, and never to remove anything.
func ParseHook(command, home string) (Hook, bool) {
	words := append(SplitWords(command), make([]string, 5)...)
	s, verb := AsWritten(words[0], words[4]), words[2]
	if command != s.PermissionHook(verb) {
		s.Socket = ""
	}
	spellings := []string{s.BareHook(verb), s.QuietHook(verb), s.PermissionHook(verb)}
	if !isPath(s.Probe) || !strings.HasSuffix(verb, "-hook") || !slices.Contains(spellings, command) {
		return Hook{}, false
	}
	return Hook{Speller: s.withHome(home), Verb: verb, Bare: command == s.BareHook(verb)}, true
}

// ParseRule is ParseHook for one of our permission rules. The rule for reading is in both
// command sets, and gives a speller that is not Plain.
func ParseRule(rule, home string) (Speller, bool) {
	if !strings.Contains(rule, " --socket ") { // a file may hold thousands of other rules
		return Speller{}, false
	}
	words := append(SplitWords(Rule{Text: rule}.Pattern()), make([]string, 5)...)
	s := AsWritten(words[0], words[4])
	s.Plain = words[2] != VerbRead && words[2] != VerbRequest
	s.ShellAlias = strings.HasPrefix(rule, aliasRuleStart)
	if !s.writesRule(rule) {
		s = unquotedSpellerOf(rule)
	}
	if !s.writesRule(rule) {
		return Speller{}, false
	}
	return s.withHome(home), true
}

func (s Speller) writesRule(rule string) bool {
	rules, _ := s.Rules() // paths for which no rule can be written give no rules
	return isPath(s.Probe) && slices.ContainsFunc(rules, func(r Rule) bool { return r.Text == rule })
}

// unquotedSpellerOf returns the Unquoted speller that may have written a rule.
func unquotedSpellerOf(rule string) Speller {
	probe, rest, _ := strings.Cut(Rule{Text: rule}.Pattern(), " relay ")
	_, socket, _ := strings.Cut(rest, " --socket ")
	s := AsWritten(probe, strings.TrimSuffix(socket, " *"))
	s.Plain = true
	s.Unquoted = true
	s.ShellAlias = strings.HasPrefix(rule, aliasRuleStart)
	return s
}

func isPath(word string) bool { return strings.HasPrefix(word, "/") || strings.HasPrefix(word, "~/") }

// withHome takes a Speller from AsWritten, and returns one in whose paths ~ is replaced by a real home
// folder.
func (s Speller) withHome(home string) Speller {
	placed := Speller{Plain: s.Plain, Unquoted: s.Unquoted, ShellAlias: s.ShellAlias}
	place := func(path string) string {
		rest, under := s.underHome(path)
		if !under {
			return path
		}
		placed.Home = home
		return strings.TrimSuffix(home, "/") + "/" + rest
	}
	placed.Probe = place(s.Probe)
	placed.Socket = place(s.Socket)
	return placed
}
