package codex

import (
	"path/filepath"
	"slices"
)

// ruleDecision is what a rule does with a command that it matches.
type ruleDecision string

// The decisions.
const (
	decisionAllow     ruleDecision = "allow"
	decisionPrompt    ruleDecision = "prompt"
	decisionForbidden ruleDecision = "forbidden"
)

// strictness ranks the decisions from 1 up. It is 0 for an invalid one.
func (d ruleDecision) strictness() int {
	return slices.Index([]ruleDecision{decisionAllow, decisionPrompt, decisionForbidden}, d) + 1
}

// prefixRule is one prefix rule.
type prefixRule struct {
	Pattern  [][]string // for each leading word of a command, its alternatives
	Decision ruleDecision
	Path     string
	Line     int // 0 where it is not known
}

func (r prefixRule) matches(words []string) bool {
	if len(r.Pattern) == 0 || len(words) < len(r.Pattern) {
		return false
	}
	return slices.EqualFunc(r.Pattern, words[:len(r.Pattern)], slices.Contains)
}

// namesProgram reports whether the rule is for a program that is spelled in this way.
func (r prefixRule) namesProgram(program string) bool {
	return len(r.Pattern) > 0 && slices.Contains(r.Pattern[0], program)
}

// sharesArguments reports whether some arguments match both rules, whatever the programs are.
func (r prefixRule) sharesArguments(other prefixRule) bool {
	for i := 1; i < min(len(r.Pattern), len(other.Pattern)); i++ {
		if !slices.ContainsFunc(r.Pattern[i], func(word string) bool { return slices.Contains(other.Pattern[i], word) }) {
			return false
		}
	}
	return true
}

// decidingRule returns the rule that settles a command: the strictest of those that match. Rules for
// the program's base name count only when none matches its whole path.
func decidingRule(all []prefixRule, words []string) (prefixRule, bool) {
	for _, program := range []string{words[0], filepath.Base(words[0])} {
		command := slices.Concat([]string{program}, words[1:])
		var winner prefixRule
		for _, rule := range all {
			if rule.matches(command) && rule.Decision.strictness() > winner.Decision.strictness() {
				winner = rule
			}
		}
		if winner.Decision != "" {
			return winner, true
		}
	}
	return prefixRule{}, false
}
