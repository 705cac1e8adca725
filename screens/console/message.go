package console

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/messaging"
)

const (
	foldedRows = 10

	// maxCharacterBytes is generous, so that a folded message need not be wrapped to its end.
	maxCharacterBytes = 8
)

func (t *transcript) heading(entry messaging.Entry) string {
	name := func(name string) string {
		style := t.styles.speaker(name, t.you)
		if name == t.you {
			return style.Render("you")
		}
		return style.Render(core.Printable(name))
	}
	var to []string
	if entry.Channel != "" {
		to = append(to, t.styles.strong.Render("#"+core.Printable(entry.Channel)))
	}
	for _, recipient := range entry.To {
		to = append(to, name(recipient))
	}
	who := name(entry.From) + t.styles.faint.Render(" → ") + strings.Join(to, " ")
	details := t.state(entry)
	for _, detail := range []string{entry.Sent.Local().Format("15:04"), lineage(entry)} {
		if longer := t.styles.faint.Render(detail+" · ") + details; ansi.StringWidth(who+longer) < t.Width-1 {
			details = longer
		}
	}
	return spread(who, details, t.Width)
}

// lineage gives the id that --reply-to takes, and what the message itself answers.
func lineage(entry messaging.Entry) string {
	if parent := max(entry.ReplyTo, entry.Thread); parent != 0 {
		return fmt.Sprintf("#%d re #%d", entry.ID, parent)
	}
	return fmt.Sprintf("#%d", entry.ID)
}

func (t *transcript) state(entry messaging.Entry) string {
	state := core.Printable(string(entry.State))
	if entry.States[t.you] == "unread" {
		return t.styles.you.Render("new")
	}
	switch state {
	case "read", "posted":
		return t.styles.faint.Render(state)
	case "replied":
		return t.styles.good.Render(state)
	case "ended":
		return t.styles.bad.Render("ended unread")
	}
	return t.styles.caution.Render(state)
}

// body sets the sender's text behind a bar, so that none of it can pass for a heading.
func (t *transcript) body(entry messaging.Entry) []string {
	bar := t.styles.speaker(entry.From, t.you).UnsetBold().Render("│") + " "
	width := max(1, t.Width-2)
	rows := []string{}
	for line := range strings.Lines(strings.TrimRight(entry.Text, "\r\n")) {
		if !t.unfolded {
			line = line[:min(len(line), (foldedRows+1)*width*maxCharacterBytes)]
		}
		for _, row := range wrap(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "), width) {
			rows = append(rows, bar+row)
		}
		if !t.unfolded && len(rows) > foldedRows {
			note := fmt.Sprintf("… %s in all · ctrl+o unfolds", size(entry.Text))
			rows = append(rows[:foldedRows-1], t.styles.faint.Render(fit(note, t.Width)))
			break
		}
	}
	for _, file := range entry.Files {
		for _, row := range wrap("Attached: "+file.Path, t.Width) {
			rows = append(rows, t.styles.faint.Render(row))
		}
	}
	return rows
}

func size(text string) string {
	if lines := strings.Count(strings.TrimRight(text, "\n"), "\n") + 1; lines > foldedRows {
		return fmt.Sprintf("%d lines", lines)
	}
	return fmt.Sprintf("%d characters", utf8.RuneCountInString(text))
}

// wrap is the way from outside text to rows, so it escapes control characters.
func wrap(line string, width int) []string {
	return strings.Split(ansi.Wrap(core.Printable(line), width, ""), "\n")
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
