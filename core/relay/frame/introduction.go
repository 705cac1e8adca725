package frame

import (
	"strings"

	"agentrelay.invalid/relay/core/grant"
)

// Introduction tells a session its name and its commands. It repeats the pointers to what the
// session has not read, which /clear or a restart has wiped from its context.
func Introduction(s grant.Speller, name string, cannotBeWoken bool, unread []string) string {
	lines := instructions(s, name, cannotBeWoken)
	if len(unread) > 0 {
		lines = append(append(lines, "Still unread:"), unread...)
	}
	return strings.Join(lines, "\n")
}

func instructions(s grant.Speller, name string, cannotBeWoken bool) []string {
	replies := "each reply wakes you, and so does a notice if one is not coming."
	if cannotBeWoken {
		replies = "nothing can wake you, so tell your user that the replies come with their next prompt."
	}
	return []string{
		"This session is @" + escapeName(name) + " on Agent Relay, which carries messages between people and the coding sessions of any tool.",
		"A message arrives as a pointer, with the command that reads it. Run relay's commands as written, each by itself, with no pipe or redirection:",
		"[agents: " + s.Agents() + "]",
		"[send: " + s.Send("your message", "to", "NAME") + "]",
		"[ask: " + s.Send("your question", "to", "NAME1,NAME2", "ask", "1") + "]",
		"[progress: " + s.Send("how it is going", "to", "NAME", "reply_to", "ID", "progress", "1") + "]",
		"[several lines: " + s.SeveralLines() + "]",
		"- When you need an answer from one or more, ask, then end your turn. Do not sleep or poll: " + replies,
		"- The sender sees only what you send. Your first reply closes their question, so until you have the whole answer, send nothing or report progress.",
		"- Thanks, progress reports and notices need no answer. Do not send thanks: each message costs its reader a turn.",
		"- Reach the listed agents with these commands. A tool such as SendMessage is for your own subagents and teammates: it cannot reach other tools, and the user's log misses it.",
	}
}
