package claude

import (
	"slices"
	"strings"
)

const bashTool = "Bash"

// BashRule is one entry of permissions.allow, ask or deny. It matches shell commands as Claude Code
// does, and the end-to-end tests compare its verdicts with the real program's. The zero value matches nothing.
type BashRule struct {
	exact    string   // the whole command, or the part before optional arguments
	pieces   []string // the text around each *
	toolGlob bool     // it names tools by a pattern, which only ask and deny rules may
}

// ParseBashRule reads a rule. One that is malformed, or about another tool, matches nothing.
func ParseBashRule(text string) BashRule {
	if text == bashTool {
		return bashPattern("*")
	}
	if rest, ok := strings.CutPrefix(text, bashTool+"("); ok && strings.HasSuffix(rest, ")") {
		return bashPattern(unescape(rest[:len(rest)-1], func(c byte) bool { return c == '(' || c == ')' || c == '\\' }))
	}
	if strings.Contains(text, "*") && fits(bashTool, strings.Split(text, "*")) {
		return BashRule{pieces: []string{"", ""}, toolGlob: true}
	}
	return BashRule{}
}

// bashPattern reads what stands between a rule's parentheses.
func bashPattern(text string) BashRule {
	if prefix, ok := strings.CutSuffix(text, ":*"); ok && prefix != "" {
		prefix = singleSpaced(prefix) // any other * in it is plain text
		return BashRule{exact: prefix, pieces: []string{prefix + " ", ""}}
	}
	pieces := splitAtStars(singleSpaced(strings.TrimSpace(text)))
	if len(pieces) == 1 {
		return BashRule{exact: text}
	}
	rule := BashRule{pieces: pieces}
	if prefix, ok := strings.CutSuffix(pieces[0], " "); ok && len(pieces) == 2 && pieces[1] == "" {
		rule.exact = prefix
	}
	return rule
}

// ruleForOnly returns the text of a rule that matches this command and no other.
func ruleForOnly(c BashCommand) string {
	return bashTool + "(" + strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`).Replace(c.allowed[0].exact) + ")"
}

// Allows reports whether the rule, in the allow list, covers the command.
func (r BashRule) Allows(c BashCommand) bool {
	return !r.toolGlob && slices.ContainsFunc(c.allowed, r.matches)
}

// Stops reports whether the rule, in the ask or deny list, covers the command.
func (r BashRule) Stops(c BashCommand) bool { return slices.ContainsFunc(c.stopped, r.matches) }

func (r BashRule) matches(s spelling) bool {
	if r.pieces == nil {
		return r.exact != "" && s.exact == r.exact
	}
	return s.spaced == r.exact || fits(s.spaced, r.pieces)
}

func splitAtStars(pattern string) []string {
	literal := func(text string) string { return unescape(text, func(c byte) bool { return c == '*' || c == '\\' }) }
	var pieces []string
	start := 0
	for i := 0; i < len(pattern); i++ {
		switch pattern[i] {
		case '\\':
			i++
		case '*':
			pieces, start = append(pieces, literal(pattern[start:i])), i+1
		}
	}
	return append(pieces, literal(pattern[start:]))
}

// fits reports whether text is the pieces in order, with anything between them. Taking each
// piece at its first place is enough, so no rule can make it backtrack.
func fits(text string, pieces []string) bool {
	text, ok := strings.CutPrefix(text, pieces[0])
	for i := 1; ok && i < len(pieces)-1; i++ {
		_, text, ok = strings.Cut(text, pieces[i])
	}
	return ok && strings.HasSuffix(text, pieces[len(pieces)-1])
}
