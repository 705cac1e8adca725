package console

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/sys/printable"
	"agentrelay.invalid/relay/screens"
)

// A smaller window has no room for a message beside the whole of the question about it.
const (
	minReviewWidth  = 40
	minReviewHeight = 12

	maxQuestionRows = 6
)

var confirmQuestions = map[decision]string{
	approveOnce: "Hand over this message?",
	approveAlways: "Hand over this message, and all that wait or follow from the sender's tool and folder " +
		"to the recipient's? `relay revoke` takes that back.",
	decline: "Decline this message? Its sender is told.",
}

func (m *Model) layOutReview() {
	r := m.review
	wasAtEnd := r.wrappedTo != 0 && r.AtBottom() && r.sawEnd
	r.Width = m.width - 2
	r.Height = m.bodyHeight(len(m.reviewFooter()))
	if r.message == nil {
		return
	}
	if r.wrappedTo != r.Width {
		r.wrappedTo = r.Width
		r.SetContent(strings.Join(m.heldRows(), "\n"))
	}
	if wasAtEnd || r.PastBottom() {
		r.GotoBottom()
	}
	r.sawEnd = r.sawEnd || r.AtBottom()
}

// heldRows sets the sender's text behind a bar, so that none of it can pass for the console's words.
func (m *Model) heldRows() []string {
	message, width := m.review.message, m.review.Width
	heading := fmt.Sprintf("@%s → %s · %s %s", message.From, screens.HeldFor(*message), dayName(message.Sent, m.now()), message.Sent.Local().Format("15:04"))
	rows := slices.Concat(wrapped(m.styles.strong, heading, width), wrapped(m.styles.caution, core.AsTyped(m.host, message.Reason), width), []string{""})
	bar := m.styles.faint.Render("│") + " "
	for line := range strings.Lines(message.Text) {
		line = strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")
		for _, row := range screens.Wrap(screens.EscapeInvisible(line), width-2) {
			rows = append(rows, bar+row)
		}
	}
	for _, file := range message.Files {
		rows = append(rows, wrapped(m.styles.plain, fmt.Sprintf("Attached: %s (%d bytes)", m.host.Short(file.Path), file.Size), width)...)
	}
	return rows
}

func (m *Model) reviewRows() []string {
	r := m.review
	rows := []string{m.reviewTitle(), m.horizontalLine(0, "", "")}
	for _, row := range strings.Split(r.View(), "\n") {
		rows = append(rows, " "+row)
	}
	note := ""
	if below := r.TotalLineCount() - r.YOffset - r.Height; below > 0 {
		note = fmt.Sprintf(" ↓ %d more ", below)
	}
	rows = append(rows, m.horizontalLine(0, "", note))
	for _, row := range m.reviewFooter() {
		rows = append(rows, " "+row)
	}
	return rows
}

func (m *Model) reviewTitle() string {
	r := m.review
	left := m.styles.badge.Render(" relay ") + " " + m.styles.strong.Render(fmt.Sprintf("Held #%d", r.id))
	if r.message != nil {
		left += "  " + printable.Line(cutMiddle(r.message.From, m.width/4)+" → "+cutMiddle(r.message.To, m.width/4))
	}
	right := ""
	if at := slices.Index(m.sidebar.held, r.id); m.outage != nil {
		right = m.styles.bad.Render("offline, retrying")
	} else if at >= 0 {
		right = m.styles.faint.Render(fmt.Sprintf("%d of %d", at+1, len(m.sidebar.held)))
	}
	return spread(left, right, m.width-1)
}

// reviewFooter returns the question to confirm, or else any feedback, above the row of keys.
func (m *Model) reviewFooter() []string {
	r := m.review
	width := m.width - 2
	if r.chosen != undecided {
		question := paragraph(m.styles.you, core.AsTyped(m.host, confirmQuestions[r.chosen]), width, maxQuestionRows)
		return append(question, screens.KeyRow(m.help, width, []key.Binding{reviewKeys.confirm, keys.cancel}))
	}
	rows := m.feedbackRows()
	if r.noLongerHeld && !r.deciding {
		rows = wrapped(m.styles.caution, "This message no longer waits for approval.", width)
	}
	return append(rows, screens.KeyRow(m.help, width, m.briefReviewKeys()))
}

func (m *Model) briefReviewKeys() (brief []key.Binding) {
	r := m.review
	if r.canDecide() {
		brief = append(brief, reviewKeys.once)
		if r.message.MayAlways {
			brief = append(brief, reviewKeys.always)
		}
		brief = append(brief, reviewKeys.decline)
	}
	brief = append(brief, reviewKeys.leave)
	if slices.ContainsFunc(m.sidebar.held, func(id uint64) bool { return id != r.id }) {
		brief = append(brief, reviewKeys.next)
	}
	if r.TotalLineCount() > r.Height {
		brief = append(brief, reviewKeys.scroll)
	}
	return brief
}
