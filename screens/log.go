package screens

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/messaging"
)

// LogText lists messages with their recipients and states.
func (th Theme) LogText(entries []messaging.Entry) string {
	var texts []string
	for _, entry := range entries {
		heading := th.logHeading(entry) + "\n"
		if entry.Held != "" {
			heading += th.paint(span{caution, core.Printable("It waits for approval. " + entry.Held)}) + "\n"
			entry.Text = Reveal(entry.Text)
		}
		texts = append(texts, heading+bodyText(entry.Message, "│ "))
	}
	return cmp.Or(strings.Join(texts, "\n"), "No messages.\n")
}

func (th Theme) logHeading(entry messaging.Entry) string {
	who := origin(entry.Message)
	if len(entry.To) > 0 {
		who += " → @" + strings.Join(entry.To, " @")
	}
	id := fmt.Sprint("message ", entry.ID)
	if parent := cmp.Or(entry.ReplyTo, entry.Thread); parent != 0 {
		id += fmt.Sprint(" re ", parent)
	}
	if entry.Ask {
		id += " · asks"
	}
	if entry.Role == "progress" {
		id += " · progress"
	}
	details := fmt.Sprintf(" · %s · %s · ", id, sentAt(entry.Message))
	return th.paint(span{strong, core.Printable(who)}) + th.paint(span{faint, details}) + th.logStates(entry)
}

// logStates names the recipients only if their states differ.
func (th Theme) logStates(entry messaging.Entry) string {
	var states, each []string
	for _, name := range entry.To {
		state := stateSpan(entry.States[name])
		if slices.Contains(entry.PartlyRead.List(), name) {
			state = span{caution, "partly read"}
		}
		states = append(states, th.paint(state))
		each = append(each, core.Printable("@"+name+" ")+th.paint(state))
	}
	switch len(slices.Compact(states)) {
	case 0:
		return th.paint(stateSpan(entry.State))
	case 1:
		return states[0]
	}
	return strings.Join(each, ", ")
}

func stateSpan(state messaging.State) span {
	word := core.Printable(string(state))
	switch state {
	case messaging.Read, messaging.Posted:
		return span{faint, word}
	case messaging.Replied:
		return span{good, word}
	case messaging.Ended:
		return span{bad, "ended unread"}
	}
	return span{caution, word}
}
