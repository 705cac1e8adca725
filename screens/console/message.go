package console

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/printable"
	"agentrelay.invalid/relay/screens"
)

const (
	foldedRows = 10

	// maxCharacterBytes is a generous guess at the bytes behind one column of text. It bounds how
	// much of a long line is wrapped when the message is folded.
	maxCharacterBytes = 8
)

// heading returns the row above a message's text. As room runs out, it drops the id, then shortens
// long names, then drops the time.
func (t *transcript) heading(entry api.LoggedMessage) string {
	state := t.state(entry)
	timed := t.styles.faint.Render(entry.Sent.Local().Format("15:04")+" · ") + state
	numbered := t.styles.faint.Render(idLabel(entry)+" · ") + timed
	whole := t.senderAndRecipients(entry, t.Width)
	short := t.senderAndRecipients(entry, t.Width/3)
	for _, choice := range [][2]string{{whole, numbered}, {whole, timed}, {short, timed}} {
		if ansi.StringWidth(choice[0]+choice[1]) < t.Width {
			return spread(choice[0], choice[1], t.Width)
		}
	}
	return spread(short, state, t.Width)
}

func (t *transcript) senderAndRecipients(entry api.LoggedMessage, nameWidth int) string {
	show := func(name string) string {
		style := t.styles.speaker(name, t.you)
		if name == t.you {
			return style.Render("you")
		}
		return style.Render(cutMiddle(printable.Line(name), nameWidth))
	}
	var to []string
	if entry.Channel != "" {
		to = append(to, t.styles.strong.Render("#"+printable.Line(entry.Channel)))
	}
	for _, recipient := range entry.To {
		to = append(to, show(recipient))
	}
	from := show(entry.From)
	if entry.Label != "" {
		from += t.styles.faint.Render(" as " + printable.Line(entry.Label))
	}
	switch {
	case entry.Purpose == api.PurposeNotice:
		from = t.styles.caution.Bold(true).Render("! notice")
	case entry.Purpose == api.PurposeProgress:
		from += t.styles.faint.Render(" progress")
	case entry.FYI:
		from += t.styles.faint.Render(" fyi")
	case entry.Automatic:
		from += t.styles.faint.Render(" automatic")
	case entry.Ask:
		from += t.styles.faint.Render(" asks")
	}
	if len(to) == 0 {
		return from
	}
	return from + t.styles.faint.Render(" → ") + strings.Join(to, " ")
}

// idLabel returns the id that --reply-to takes, and the id of the message that this one answers, if
// any.
func idLabel(entry api.LoggedMessage) string {
	if parent := max(entry.ReplyTo, entry.Thread); parent != 0 {
		return fmt.Sprintf("#%d re #%d", entry.ID, parent)
	}
	return fmt.Sprintf("#%d", entry.ID)
}

func (t *transcript) state(entry api.LoggedMessage) string {
	state := printable.Line(string(entry.State))
	if entry.ByRecipient[t.you] == api.Unread {
		return t.styles.you.Render("new")
	}
	if entry.State == api.Read && len(entry.PartlyRead) > 0 {
		return t.styles.caution.Render("partly read")
	}
	switch entry.State {
	case api.Read, api.Posted, api.Cancelled:
		return t.styles.faint.Render(state)
	case api.Replied:
		return t.styles.good.Render(state)
	case api.Ended:
		return t.styles.bad.Render("ended unread")
	case api.Declined:
		return t.styles.bad.Render(state)
	}
	return t.styles.caution.Render(state)
}

// body sets the sender's text behind a bar, so that none of it can pass for a heading.
func (t *transcript) body(entry api.LoggedMessage) []string {
	style := t.styles.caution
	if entry.Purpose != api.PurposeNotice {
		style = t.styles.speaker(entry.From, t.you).UnsetBold()
	}
	bar := style.Render("│") + " "
	width := max(1, t.Width-2)
	rows := []string{}
	for line := range strings.Lines(strings.TrimRight(entry.Text, "\r\n")) {
		if !t.unfolded {
			line = line[:min(len(line), (foldedRows+1)*width*maxCharacterBytes)]
		}
		for _, row := range screens.Wrap(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "), width) {
			rows = append(rows, bar+row)
		}
		if !t.unfolded && len(rows) > foldedRows {
			note := fmt.Sprintf("… %s in all · ctrl+o unfolds", sizeLabel(entry.Text))
			rows = append(rows[:foldedRows-1], t.styles.faint.Render(fit(note, t.Width)))
			break
		}
	}
	for _, file := range entry.Files {
		rows = append(rows, wrapped(t.styles.faint, "Attached: "+t.host.Short(file.Path), t.Width)...)
	}
	rows = append(rows, t.eachState(entry)...)
	if entry.Held != "" {
		rows = append(rows, wrapped(t.styles.caution, "Waits for your approval · ctrl+r", t.Width)...)
	}
	return rows
}

// eachState lists the state of each recipient, if they differ. The heading has only that of the one furthest behind.
func (t *transcript) eachState(entry api.LoggedMessage) []string {
	var each []string
	differ := false
	for _, name := range entry.To {
		differ = differ || entry.ByRecipient[name] != entry.State
		each = append(each, name+" "+string(entry.ByRecipient[name]))
	}
	if !differ || len(each) < 2 {
		return nil
	}
	return wrapped(t.styles.faint, strings.Join(each, ", "), t.Width)
}

// sizeLabel says how long a folded message is: in lines if it has many, or else in characters.
func sizeLabel(text string) string {
	if lines := strings.Count(strings.TrimRight(text, "\n"), "\n") + 1; lines > foldedRows {
		return fmt.Sprintf("%d lines", lines)
	}
	return fmt.Sprintf("%d characters", utf8.RuneCountInString(text))
}

func (t *transcript) divider(day string) string {
	return t.styles.faint.Render(lipgloss.PlaceHorizontal(t.Width, lipgloss.Center, "── "+day+" ──"))
}

func dayName(moment, now time.Time) string {
	switch moment.Local().Format(time.DateOnly) {
	case now.Format(time.DateOnly):
		return "Today"
	case now.AddDate(0, 0, -1).Format(time.DateOnly):
		return "Yesterday"
	}
	return moment.Local().Format("Monday 2 January")
}
