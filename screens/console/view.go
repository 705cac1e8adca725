package console

import (
	"fmt"
	"math"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/printable"
	"agentrelay.invalid/relay/screens"
)

const (
	minWidth  = 24
	minHeight = 7

	minWidthForTitleCounts = 40 // columns
	minWidthForSidebar     = 64
	minSidebarWidth        = 24
	maxSidebarWidth        = 36

	minFeedbackRows = 3 // long feedback may take this many rows even in a small window
)

func (m *Model) sidebarWidth() int {
	if m.width < minWidthForSidebar {
		return 0
	}
	return min(max(m.width*3/10+1, minSidebarWidth), maxSidebarWidth)
}

// conversationWidth is the width beside the sidebar, less a margin of one column on each side.
func (m *Model) conversationWidth() int {
	if side := m.sidebarWidth(); side > 0 {
		return m.width - side - 3
	}
	return m.width - 2
}

func (m *Model) tooSmall() bool {
	if m.review != nil {
		return m.width < minReviewWidth || m.height < minReviewHeight
	}
	return m.width < minWidth || m.height < minHeight
}

func (m *Model) layOut() {
	if m.tooSmall() {
		return
	}
	if m.review != nil {
		m.layOutReview()
	}
	m.composer.SetHeight(min(m.height/4, maxComposerRows))
	m.composer.Placeholder = m.placeholder()
	m.composer.SetWidth(m.width - ansi.StringWidth(m.prompt()) - 1)
	m.transcript.layOut(m.conversationWidth(), max(1, m.bodyHeight(len(m.footer()))-len(m.conversationHeading())), m.now())
}

// bodyHeight is the window's height less the title, the two horizontal lines and the footer.
func (m *Model) bodyHeight(footerRows int) int { return m.height - footerRows - 3 }

// View implements tea.Model.
func (m *Model) View() string {
	var rows []string
	switch {
	case m.tooSmall() && m.review != nil:
		return ansi.Truncate("Too small. Esc returns.", m.width, "…")
	case m.tooSmall():
		return ansi.Truncate("Too small. ctrl+c quits.", m.width, "…")
	case m.review != nil:
		rows = m.reviewRows()
	default:
		rows = m.consoleRows()
	}
	for i, row := range rows {
		rows[i] = ansi.Truncate(row, m.width, "")
	}
	return strings.Join(rows, "\n")
}

func (m *Model) consoleRows() []string {
	footer := m.footer()
	height := m.bodyHeight(len(footer))
	side := m.sidebarWidth()
	blank := make([]string, height)
	pane := append(m.conversationRows(), blank...)
	conversations := append(m.sidebarRows(side, height), blank...)

	rows := []string{m.title(), m.horizontalLine(side, "┬", "")}
	for i := range height {
		row := " " + pane[i]
		if side > 0 {
			row = fit(conversations[i], side) + m.styles.faint.Render("│") + row
		}
		rows = append(rows, row)
	}
	rows = append(rows, m.horizontalLine(side, "┴", m.scrollNote()))
	return append(rows, footer...)
}

func (m *Model) title() string {
	name := conversationName(m.sidebar.selected)
	if m.search.With != "" {
		name = printable.Line(m.search.With + " ↔ " + m.search.Other)
	}
	left := m.styles.badge.Render(" relay ") + " " + m.styles.strong.Render(name)
	if m.search.Grep != "" {
		left += "  " + m.styles.caution.Render("/"+printable.Line(m.search.Grep))
	}
	if m.online && m.sidebar.isSession(m.sidebar.selected) {
		agent, listed := m.sidebar.agent(m.sidebar.selected)
		dot, word, style := m.statusMark(agent, listed)
		left += m.rightsMark(agent) + "  " + style.Render(dot+" "+word)
	}
	unread := m.sidebar.unreadTotal()
	right := ""
	switch {
	case m.width < minWidthForTitleCounts:
	case m.outage != nil:
		right = m.styles.bad.Render("offline, retrying")
	case len(m.sidebar.held) > 0:
		right = m.styles.caution.Bold(true).Render(fmt.Sprint(len(m.sidebar.held), " to approve"))
		if unread > 0 && m.width >= minWidthForSidebar {
			right += m.styles.faint.Render(" · ") + m.styles.you.Render(fmt.Sprint(unread, " new"))
		}
	case unread > 0:
		right = m.styles.you.Render(fmt.Sprint(unread, " new for you"))
	case m.sidebar.you != "" && m.width >= minWidthForSidebar:
		right = m.styles.faint.Render("you are @" + printable.Line(m.sidebar.you))
	}
	return spread(left, right, m.width-1)
}

// horizontalLine draws a line across the window, with an optional note near its right end. If side,
// the sidebar's width, is not 0, joint is drawn where the sidebar's border meets the line.
func (m *Model) horizontalLine(side int, joint, note string) string {
	line := []rune(strings.Repeat("─", m.width))
	if side > 0 {
		line[side] = []rune(joint)[0]
	}
	room := m.width - ansi.StringWidth(note) - 1
	if note == "" || room < 0 {
		return m.styles.faint.Render(string(line))
	}
	return m.styles.faint.Render(string(line[:room])) + m.styles.caution.Render(note) + m.styles.faint.Render("─")
}

func (m *Model) scrollNote() string {
	switch {
	case m.transcript.AtBottom():
		return ""
	case m.transcript.unseen > 0:
		return fmt.Sprintf(" ↓ %d new · esc ", m.transcript.unseen)
	}
	return " ↓ newer · esc "
}

// conversationHeading says where the selected session is, what keeps messages from it, and what it may do unasked.
func (m *Model) conversationHeading() (rows []string) {
	agent, _ := m.sidebar.agent(m.sidebar.selected)
	rows = append(rows, paragraph(m.styles.faint, screens.Whereabouts(m.host, agent), m.conversationWidth(), 2)...)
	if debt := screens.OwedAnswers(agent, m.now()); debt != "" {
		rows = append(rows, paragraph(m.styles.caution, "Owes an answer to "+debt, m.conversationWidth(), 2)...)
	}
	rows = append(rows, paragraph(m.styles.caution, core.AsTyped(m.host, agent.Notice), m.conversationWidth(), 4)...)
	if rights := paragraph(m.styles.faint, describeRights(agent), m.conversationWidth(), 2); len(rows)+len(rights) <= m.height/3 {
		rows = append(rows, rights...)
	}
	if len(rows) == 0 || len(rows) > m.height/3 {
		return rows[:min(len(rows), m.height/8)] // the messages matter more
	}
	return append(rows, "")
}

func (m *Model) conversationRows() []string {
	switch {
	case m.showingHelp:
		return m.helpRows()
	case len(m.transcript.blocks) > 0:
		return append(m.conversationHeading(), strings.Split(m.transcript.View(), "\n")...)
	case m.loading || !m.online:
		return m.conversationHeading()
	}
	empty := "Nothing has been said yet."
	if m.isFiltered() {
		empty = "No message matches. Esc shows them all."
	} else if len(m.sidebar.sections()[1].names) == 0 {
		empty += " Start a session of a connected tool, and it appears here."
	}
	return append(m.conversationHeading(), paragraph(m.styles.plain, empty, m.conversationWidth(), m.height)...)
}

func (m *Model) helpRows() []string {
	rows := strings.Split(m.help.FullHelpView([][]key.Binding{keys.all()}), "\n")
	rows = append(rows, "")
	return append(rows, paragraph(m.styles.faint,
		"In All traffic, start with @name, @one,@two, @all or #channel; Tab completes it. "+
			"/@one @two shows one pair. A message to you stays new until you open its conversation.", m.conversationWidth(), m.height)...)
}

func (m *Model) prompt() string {
	to := m.sidebar.selected
	if m.isSearching() {
		return " " + m.styles.caution.Render(searchLine) + " "
	}
	if to != allTraffic && !isChannel(to) {
		to = "@" + to
	}
	return " " + m.styles.you.Render(strings.TrimSpace(cutMiddle(printable.Line(to), m.width/3)+" ›")) + " "
}

func (m *Model) placeholder() string {
	switch question := m.unansweredQuestion(); {
	case m.isSearching():
		return "Words to find, or @one @two for a pair"
	case question != 0:
		return fmt.Sprintf("Answer #%d", question)
	case m.sidebar.selected == api.NoticeSender:
		return "Notices take no answer"
	case m.sidebar.selected == allTraffic:
		return "@name, then your message"
	case isChannel(m.sidebar.selected):
		return "Post, and @mention who should see it"
	}
	return "Write a message"
}

// footer returns the composer's rows and the bottomRows, cut so that the conversation keeps at least
// one row.
func (m *Model) footer() []string {
	var rows []string
	lead := m.prompt()
	for _, row := range m.composer.rows() {
		rows = append(rows, lead+row)
		lead = strings.Repeat(" ", ansi.StringWidth(lead))
	}
	for _, row := range m.bottomRows() {
		rows = append(rows, " "+row)
	}
	return rows[:min(len(rows), m.height-4)]
}

// bottomRows returns any feedback, or else the names that Tab would complete, or else the row of keys.
func (m *Model) bottomRows() []string {
	width := m.width - 2
	if rows := m.feedbackRows(); len(rows) > 0 {
		return rows
	}
	if matches := m.composer.candidates(m.sidebar.addresses()); len(matches) > 0 {
		return []string{fit("tab "+m.styles.faint.Render(printable.Line(strings.Join(matches, " "))), width)}
	}
	return []string{screens.KeyRow(m.help, width, m.briefKeys())}
}

// feedbackRows shows the result of the person's last action, or else why the relay cannot be reached.
func (m *Model) feedbackRows() []string {
	width := m.width - 2
	limit := max(minFeedbackRows, m.height/4)
	switch {
	case m.feedback.failed:
		return paragraph(m.styles.bad, m.feedback.text, width, limit)
	case m.feedback.text != "":
		return paragraph(m.styles.caution, m.feedback.text, width, limit)
	case m.outage != nil:
		return paragraph(m.styles.bad, m.explain(m.outage), width, limit)
	}
	return nil
}

// wrapped is a paragraph of any length.
func wrapped(style lipgloss.Style, text string, width int) []string {
	return paragraph(style, text, width, math.MaxInt)
}

// paragraph wraps a text into at most limit rows, and into none if it is empty.
func paragraph(style lipgloss.Style, text string, width, limit int) []string {
	if text == "" {
		return nil
	}
	rows := screens.Wrap(text, width)
	if len(rows) > limit {
		rows = append(rows[:limit-1], fit(strings.Join(rows[limit-1:], " "), width))
	}
	for i, row := range rows {
		rows[i] = style.Render(row)
	}
	return rows
}
