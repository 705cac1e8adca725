package codex

import (
	"path/filepath"
	"slices"
)

// Decision is what a rule does with a command that it matches.
type Decision string

// The decisions.
const (
	Allow     Decision = "allow"
	Prompt    Decision = "prompt"
	Forbidden Decision = "forbidden"
)

// strictness is 0 for what is not a decision.
func (d Decision) strictness() int { return slices.Index([]Decision{Allow, Prompt, Forbidden}, d) + 1 }

// Rule is one prefix rule.
type Rule struct {
	Pattern  [][]string // for each leading word of a command, its alternatives
	Decision Decision
	Path     string
	Line     int // 0 where it is not known
}

func (r Rule) matches(words []string) bool {
	if len(r.Pattern) == 0 || len(words) < len(r.Pattern) {
		return false
	}
	return slices.EqualFunc(r.Pattern, words[:len(r.Pattern)], slices.Contains)
}

// Names reports whether the rule is for a program that is spelled in this way.
func (r Rule) Names(program string) bool {
	return len(r.Pattern) > 0 && slices.Contains(r.Pattern[0], program)
}

// SharesArguments reports whether some arguments match both rules, whatever the programs are.
func (r Rule) SharesArguments(other Rule) bool {
	for i := 1; i < min(len(r.Pattern), len(other.Pattern)); i++ {
		if !slices.ContainsFunc(r.Pattern[i], func(word string) bool { return slices.Contains(other.Pattern[i], word) }) {
			return false
		}
	}
	return true
}

// Decide returns the rule that settles a command: the strictest of those that match. Rules for
// the program's base name count only when none matches its whole path.
func Decide(all []Rule, words []string) (Rule, bool) {
	for _, program := range []string{words[0], filepath.Base(words[0])} {
		command := slices.Concat([]string{program}, words[1:])
		var winner Rule
		for _, rule := range all {
			if rule.matches(command) && rule.Decision.strictness() > winner.Decision.strictness() {
				winner = rule
			}
		}
		if winner.Decision != "" {
			return winner, true
		}
	}
	return Rule{}, false
}
