package screens

import (
	"fmt"
	"strings"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/printable"
)

// LogMarkdown lists messages for a page that others read, such as a pull request. All that a sender
// chose is set as code, so that it can neither format the page nor @mention anyone there. An
// attachment is shown by its name, since its path means nothing to the reader.
func LogMarkdown(entries []api.LoggedMessage) string {
	var texts []string
	for _, entry := range entries {
		text := markdownHeading(entry) + "\n"
		if body := bodyText(api.Message{Text: EscapeInvisible(entry.Text)}, ""); body != "" {
			fence := backticksAround(body, 3)
			text += "\n" + fence + "text\n" + body + fence + "\n"
		}
		for _, file := range entry.Files {
			text += fmt.Sprintf("\nAttached: %s (%d bytes)\n", inlineCode(file.Name), file.Size)
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, "\n")
}

func markdownHeading(entry api.LoggedMessage) string {
	who := inlineCode(senderAndChannel(entry.Message))
	if len(entry.To) > 0 {
		who += " → " + inlineCode("@"+strings.Join(entry.To, " @"))
	}
	heading := fmt.Sprintf("**%s** · %s · %s", who, idAndMarks(entry.Message), entry.Sent.UTC().Format("2006-01-02 15:04 MST"))
	for _, name := range entry.To { // or the page would suggest that they acted on it
		if state := entry.ByRecipient[name]; state != api.Read && state != api.Replied {
			heading += " · " + inlineCode("@"+name+" "+stateSpan(state).text)
		}
	}
	return heading
}

func inlineCode(text string) string {
	text = printable.Line(text)
	ticks := backticksAround(text, 1)
	if len(ticks) > 1 { // a backtick at either end would join the delimiter
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// backticksAround returns a run of backticks that is longer than any in a text, so that the text cannot close it.
func backticksAround(text string, atLeast int) string {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		atLeast = max(atLeast, len(run)+1)
	}
	return strings.Repeat("`", atLeast)
}
