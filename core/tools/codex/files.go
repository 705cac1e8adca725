package codex

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"agentrelay.invalid/relay/core/grant"
)

// RulesFileName is our file, under Codex's folder.
const RulesFileName = "rules/agent-relay.rules"

// rulesHeader starts our file, in every release.
const rulesHeader = "# Agent Relay's rules for Codex."

const explanation = " `relay uninstall` removes this file.\n" +
	"# Each rule lets one command run outside the sandbox, with no prompt.\n"

// ourRules returns our rules. Each fixes every word up to the socket. Anything may follow that, and
// only the probe checks it.
func ourRules(s grant.Speller) []grant.Rule {
	allow := func(verb, purpose string) grant.Rule {
		var words []string
		for _, word := range s.Words(verb) {
			words = append(words, strconv.Quote(word))
		}
		pattern := strings.Join(words, ", ")
		return grant.Rule{Text: fmt.Sprintf("prefix_rule(pattern=[%s], decision=%q)", pattern, decisionAllow), Purpose: purpose}
	}
	return []grant.Rule{
		allow(grant.VerbRead, "Read a message that was sent to it."),
		allow(grant.VerbSend, "Reply, or message another agent, person or channel."),
		allow(grant.VerbConnectSend, "Reply in a Connect room (only an external relay has them)."),
		allow(grant.VerbFetch, "Fetch a file attached to one of its messages."),
		allow(grant.VerbAgents, "List who can be messaged."),
		allow(grant.VerbWhoami, "Learn its own name."),
	}
}

// RulesText returns our file.
func RulesText(s grant.Speller) []byte {
	text := bytes.NewBufferString(rulesHeader + explanation)
	for _, rule := range ourRules(s) {
		fmt.Fprintf(text, "\n# %s\n%s\n", rule.Purpose, rule.Text)
	}
	return text.Bytes()
}
