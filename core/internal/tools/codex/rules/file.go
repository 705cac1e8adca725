// Package rules writes and reads Codex's rules files, and spells commands so that they match.
package rules

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"agentrelay.invalid/relay/core/internal/spell"
)

// FileName is our file, under Codex's folder.
const FileName = "rules/agent-relay.rules"

// Header starts our file, in every release.
const Header = "# Agent Relay's rules for Codex."

const explanation = " `relay uninstall` removes this file.\n" +
	"# Each rule lets one command run outside the sandbox, with no prompt.\n"

// List returns our rules. Each fixes every word up to the socket. Anything may follow that, and
// only the probe checks it.
func List(s spell.Speller) []spell.Rule {
	allow := func(verb, purpose string) spell.Rule {
		var words []string
		for _, word := range s.Words(verb) {
			words = append(words, strconv.Quote(word))
		}
		pattern := strings.Join(words, ", ")
		return spell.Rule{Text: fmt.Sprintf("prefix_rule(pattern=[%s], decision=%q)", pattern, Allow), Purpose: purpose}
	}
	return []spell.Rule{
		allow(spell.VerbRead, "Read a message that was sent to it."),
		allow(spell.VerbSend, "Reply, or message another agent, person or channel."),
		allow(spell.VerbConnectSend, "Reply in a Connect room (only an external relay has them)."),
		allow(spell.VerbFetch, "Fetch a file attached to one of its messages."),
		allow(spell.VerbAgents, "List who can be messaged."),
		allow(spell.VerbWhoami, "Learn its own name."),
	}
}

// Text returns our file.
func Text(s spell.Speller) []byte {
	text := bytes.NewBufferString(Header + explanation)
	for _, rule := range List(s) {
		fmt.Fprintf(text, "\n# %s\n%s\n", rule.Purpose, rule.Text)
	}
	return text.Bytes()
}
