package spell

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

// Pattern is the rule without its Bash(…), where a closing * stands for any text.
func (r Rule) Pattern() string { return strings.TrimSuffix(strings.TrimPrefix(r.Text, "Bash("), ")") }

// Rules returns the five rules, or the reason why these paths cannot stand in one.
func (s Speller) Rules() ([]Rule, error) {
	for _, path := range []string{s.Probe, s.Socket} {
		if at := strings.IndexFunc(path, breaksRule); at >= 0 {
			culprit, _ := utf8.DecodeRuneInString(path[at:])
			return nil, fmt.Errorf("the path %q holds %q, which a permission rule cannot match safely", path, culprit)
		}
	}
	// The path's quote stays open, so that the * also covers the rest of the query.
	open := func(prefix string) string { return strings.TrimSuffix(s.Request("POST", prefix), "'") + "*" }
	rule := func(pattern, purpose string) Rule { return Rule{"Bash(" + pattern + ")", purpose} }
	return []Rule{
		rule(s.readPrefix()+"*", "Read a message that was sent to it."),
		rule(open(sendPrefix), "Reply, or message another agent, person or channel."),
		rule(open(connectPrefix), "Reply in a Relay Connect room."),
		rule(open(fetchPrefix), "Fetch a file attached to one of its messages."),
		rule(s.Agents(), "List who can be messaged."),
	}, nil
}

// AnyCommand is the pattern that covers every command of this probe.
func (s Speller) AnyCommand() string { return Quote(s.Probe) + " relay *" }

func breaksRule(r rune) bool { return r == '*' || r == '(' || r == ')' || unicode.IsControl(r) }

// ResemblesHook reports whether a command has the hook's shape, for any probe. It is a reason
// to ask the person, never to remove anything.
func ResemblesHook(command string) bool {
	word, _ := strings.CutSuffix(command, hookSuffix)
	probe := strings.NewReplacer(`'\''`, "'", "'", "").Replace(word)
	return strings.HasPrefix(probe, "/") && Speller{Probe: probe}.Hook() == command
}

// ResemblesRule is ResemblesHook for a permission rule.
func ResemblesRule(rule string) bool {
	return strings.HasPrefix(rule, "Bash(") && (strings.Contains(rule, readVerb) || strings.Contains(rule, requestVerb))
}
