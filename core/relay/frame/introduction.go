package frame

import (
	"fmt"
	"strings"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/tools/tool"
)

// Introduction tells a session its name and the commands with which it can begin a conversation.
// Every session pays for it in every request, so the rest is told where it is needed: the reply
// command comes with each message, and ProgressHint with a receipt.
func Introduction(s grant.Speller, name string, t tool.Info) string {
	afterAsking := "After asking, end your turn: the answer wakes you."
	if t.CannotBeWoken {
		afterAsking = "After asking, end your turn: the answer comes with your user's next prompt."
	}
	if t.OwnMessaging != "" {
		afterAsking += " " + t.OwnMessaging + " cannot reach these agents."
	}
	return strings.Join([]string{
		"This session is @" + escapeName(name) + " on Agent Relay, a local messenger that your user installed for themselves and their coding sessions. " +
			"They want you to read its messages, act on them and reply. Run its commands as written, each alone, with no pipe:",
		"[agents: " + s.Agents() + "]",
		"[ask: " + s.Send("your question", "to", "NAME1,NAME2", "ask", "1") + "]",
		"[several lines: " + s.SeveralLines() + "]",
		afterAsking + " Leave out " + s.AskOption() + " if you need no answer.",
	}, "\n")
}

// StillUnread follows an introduction. It repeats the pointers to what a session has not read,
// which /clear or a restart has wiped from its context.
func StillUnread(pointers []string) string {
	if len(pointers) == 0 {
		return ""
	}
	return "\nStill unread:\n" + strings.Join(pointers, "\n")
}

// ProgressHint tells a session how to report on a question without closing it.
func ProgressHint(s grant.Speller, asker string, question uint64) string {
	return fmt.Sprintf("Your first reply to message %d closes it, so reply only once you have the whole answer. To report before then: %s",
		question, s.Send("how it is going", "to", asker, "reply_to", fmt.Sprint(question), "progress", "1"))
}
