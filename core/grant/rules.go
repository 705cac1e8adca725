package grant

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Rule allows one kind of probe command.
type Rule struct {
	Text    string `json:"rule"`    // as it stands in permissions.allow
	Purpose string `json:"purpose"` // what it lets a session do, in a sentence
}

// How a rule about the shell begins.
const (
	ruleStart      = "Bash("
	aliasRuleStart = "Shell("
)

// Pattern is the rule without its Bash(…), where a closing * stands for any text.
func (r Rule) Pattern() string {
	return strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(r.Text, aliasRuleStart), ruleStart), ")")
}

// Rules returns the rules for the Speller's command set. It fails if the probe's or the socket's path holds
// a character that would widen or break a rule.
func (s Speller) Rules() ([]Rule, error) {
	for _, path := range []string{s.Written(s.Probe), s.Written(s.Socket)} {
		if at := strings.IndexFunc(path, breaksRule); at >= 0 {
			culprit, _ := utf8.DecodeRuneInString(path[at:])
			return nil, fmt.Errorf("the path %q holds %q, which a permission rule cannot match safely", path, culprit)
		}
	}
	anyCall := func(verb, pathPrefix string) string {
		if s.Plain {
			return s.command(verb) + " *"
		}
		// The path's quote stays open, so that the * also covers the rest of the query.
		return strings.TrimSuffix(s.Request("POST", pathPrefix), "'") + "*"
	}
	rules := []Rule{
		{s.rule(s.command(VerbRead) + " *"), "Read a message that was sent to it."},
		{s.rule(anyCall(VerbSend, sendPrefix)), "Reply, or message another agent, person or channel."},
		{s.rule(anyCall(VerbConnectSend, connectPrefix)), "Reply in a Connect room (only an external relay has them)."},
		{s.rule(anyCall(VerbFetch, fetchPrefix)), "Fetch a file attached to one of its messages."},
		{s.rule(s.Agents()), "List who can be messaged."},
	}
	if s.Plain {
		rules = append(rules, Rule{s.rule(s.Whoami()), "Learn its own name."})
	}
	return rules, nil
}

// AnyCommand is the pattern that covers every command of this probe.
func (s Speller) AnyCommand() string { return s.Word(s.Probe) + " relay *" }

func (s Speller) rule(pattern string) string {
	if s.ShellAlias {
		return aliasRuleStart + pattern + ")"
	}
	return ruleStart + pattern + ")"
}

func breaksRule(r rune) bool { return r == '*' || r == '(' || r == ')' || unicode.IsControl(r) }
