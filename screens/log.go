package screens

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/printable"
)

// LogText lists messages with their recipients and states.
func (th Theme) LogText(entries []api.LoggedMessage) string {
	var texts []string
	for _, entry := range entries {
		heading := th.logHeading(entry) + "\n"
		if entry.Held != "" {
			heading += th.paint(span{caution, printable.Line("It waits for approval. " + entry.Held)}) + "\n"
			entry.Text = EscapeInvisible(entry.Text)
		}
		texts = append(texts, heading+bodyText(entry.Message, "│ "))
	}
	return cmp.Or(strings.Join(texts, "\n"), "No messages.\n")
}

func (th Theme) logHeading(entry api.LoggedMessage) string {
	who := senderAndChannel(entry.Message)
	if len(entry.To) > 0 {
		who += " → @" + strings.Join(entry.To, " @")
	}
	details := fmt.Sprintf(" · %s · %s · ", idAndMarks(entry.Message), sentAt(entry.Message))
	return th.paint(span{strong, printable.Line(who)}) + th.paint(span{faint, details}) + th.logStates(entry)
}

// idAndMarks returns a message's id, the id of the one that it answers, and what kind of message it is.
func idAndMarks(entry api.Message) string {
	id := fmt.Sprint("message ", entry.ID)
	if parent := cmp.Or(entry.ReplyTo, entry.Thread); parent != 0 {
		id += fmt.Sprint(" re ", parent)
	}
	if entry.Ask {
		id += " · asks"
	}
	if entry.FYI {
		id += " · fyi"
	}
	if entry.Automatic {
		id += " · automatic"
	}
	if entry.Purpose == api.PurposeProgress {
		id += " · progress"
	}
	return id
}

// logStates returns a message's state, or each recipient's name and state if those differ.
func (th Theme) logStates(entry api.LoggedMessage) string {
	var states, each []string
	for _, name := range entry.To {
		state := stateSpan(entry.ByRecipient[name])
		if slices.Contains(entry.PartlyRead, name) {
			state = span{caution, "partly read"}
		}
		states = append(states, th.paint(state))
		each = append(each, printable.Line("@"+name+" ")+th.paint(state))
	}
	switch len(slices.Compact(states)) {
	case 0:
		return th.paint(stateSpan(entry.State))
	case 1:
		return states[0]
	}
	return strings.Join(each, ", ")
}

func stateSpan(state api.State) span {
	word := printable.Line(string(state))
	switch state {
	case api.Read, api.Posted:
		return span{faint, word}
	case api.Replied:
		return span{good, word}
	case api.Ended:
		return span{bad, "ended unread"}
	}
	return span{caution, word}
}
