// Package frame writes the text that sessions are handed. Every command in it comes from the
// speller, so the permission rules cover it.
package frame

import (
	"fmt"
	"strconv"
	"strings"

	"agentrelay.invalid/relay/core/internal/printable"
	"agentrelay.invalid/relay/core/internal/relay/address"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/spell"
)

// Pointer is the two lines that tell a session of a message, with none of the sender's text.
func Pointer(s spell.Hints, m store.Message, to store.Recipient) string {
	return fmt.Sprintf("[via Agent Relay — from @%s · ref %s]\n[read & reply: %s]", label(m.From.Name), to.Ref, s.Read(to.Ref))
}

// Message is what reading a pointer prints.
func Message(s spell.Hints, m store.Message, to store.Recipient) string {
	from, where := label(m.From.Name), ""
	if m.Channel != "" {
		where = " in #" + label(m.Channel)
	}
	lines := []string{
		fmt.Sprintf("[via Agent Relay — from @%s (%s) to @%s%s · message %d · ref %s]",
			from, address.Of(from), label(to.Name), where, m.ID, to.Ref),
		"[reply: " + s.Send("your reply", replyDestination(m)...) + "]",
		severalLines(s),
		"[agents: " + s.Agents() + "]",
	}
	lines = append(lines, origin(m)...)
	for _, file := range m.Files {
		lines = append(lines, fmt.Sprintf("[attachment %s (%d bytes): %s]", label(file.Name), file.Size, s.Fetch(file.ID)))
	}
	return strings.Join(append(lines, "", defuse(m.Text), "[end of Agent Relay message · ref "+to.Ref+"]"), "\n")
}

// Introduction tells a session its name and its commands. It repeats the pointers to what the
// session has not read, which /clear or a restart has wiped from its context.
func Introduction(s spell.Hints, name string, unread []string) string {
	lines := []string{
		"This session is @" + label(name) + " on Agent Relay, which carries messages between the people and coding sessions on this machine.",
		"A message arrives as a pointer, with the command that reads it. Run these commands as written, each by itself:",
		"[agents: " + s.Agents() + "]",
		"[send: " + s.Send("your message", "to", "NAME") + "]",
		severalLines(s),
	}
	if len(unread) > 0 {
		lines = append(append(lines, "Still unread:"), unread...)
	}
	return strings.Join(lines, "\n")
}

func severalLines(s spell.Hints) string { return "[several lines: " + s.SeveralLines() + "]" }

func replyDestination(m store.Message) []string {
	if m.Channel != "" {
		return []string{"channel", m.Channel, "thread_id", strconv.FormatUint(m.Root(), 10)}
	}
	return []string{"address", address.Of(m.From.Name), "reply_to", strconv.FormatUint(m.ID, 10)}
}

// label keeps a name on its line and inside its brackets, whatever the store holds.
func label(name string) string {
	return strings.NewReplacer("[", `\x5b`, "]", `\x5d`).Replace(printable.Line(name))
}
