package frame

import (
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/printable"
)

// Preview tells the person at a session's window who sent a message, and how it begins. It is not
// for the model.
func Preview(m store.Message) string {
	title := "Message from @" + escapeName(m.From.Name)
	switch {
	case m.RemindsOf != 0:
		title = "Reminder from the relay"
	case m.Purpose == api.PurposeNotice:
		title = "Notice from the relay"
	case m.Channel != "":
		title += " in #" + escapeName(m.Channel)
	case m.WantsAnswer():
		title += ", who wants an answer and may be sent this turn's closing text"
	}
	return title + ":\n" + printable.FirstLines(m.Text)
}
