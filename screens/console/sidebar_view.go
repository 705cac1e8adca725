package console

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/printable"
	"agentrelay.invalid/relay/screens"
)

// detail is how many rows the sidebar gives a session.
type detail int

const (
	fullDetail      detail = iota // its status, and any answers that it owes, each on a row below its name
	attentionDetail               // one row below its name, if it needs you or owes an answer
	nameOnly                      // a word beside its name says the same
)

// sidebarRows gives the most detail that fits, and scrolls to the selection if not even the names do.
func (m *Model) sidebarRows(width, height int) []string {
	rows, selected := m.listConversations(width, fullDetail)
	for less := attentionDetail; less <= nameOnly && len(rows) > height; less++ {
		rows, selected = m.listConversations(width, less)
	}
	if len(rows) <= height {
		return rows
	}
	first := min(max(0, selected-height/2), len(rows)-height)
	window := slices.Clone(rows[first : first+height])
	if first > 0 && selected != first {
		window[0] = m.styles.faint.Render("  ↑ more")
	}
	if last := first + height - 1; last < len(rows)-1 && selected != last {
		window[height-1] = m.styles.faint.Render("  ↓ more")
	}
	return window
}

func (m *Model) listConversations(width int, level detail) (rows []string, selected int) {
	for _, section := range m.sidebar.sections() {
		if section.title != "" && len(section.names) > 0 {
			rows = append(rows, "", m.styles.faint.Render(" "+printable.Line(section.title)))
		}
		for _, name := range section.names {
			mark := " "
			if name == m.sidebar.selected {
				mark = m.styles.you.Render("▌")
				selected = len(rows)
			}
			for _, row := range m.sidebarEntry(name, width-2, level) {
				rows = append(rows, mark+row)
			}
		}
	}
	return rows, selected
}

func (m *Model) sidebarEntry(name string, width int, level detail) []string {
	style := m.styles.plain
	if name == m.sidebar.selected {
		style = m.styles.you
	}
	if name == allTraffic {
		return []string{spread(style.Render(conversationName(name)), m.heldBadge(), width)}
	}
	badge := ""
	if count := m.sidebar.unreadIn(name); count > 0 {
		badge = m.styles.you.Render(fmt.Sprint(count, " new"))
	}
	agent, listed := m.sidebar.agent(name)
	if !m.sidebar.isSession(name) {
		return []string{spread(style.Render(conversationName(name)), cmp.Or(badge, m.unreadBadge(agent)), width)}
	}
	dot, status, statusStyle := m.statusMark(agent, listed)
	if level == nameOnly {
		badge = strings.TrimSpace(m.attentionBadge(agent) + " " + badge)
	}
	mark := m.rightsMark(agent)
	room := width - 2 - ansi.StringWidth(mark)
	if unread := m.unreadBadge(agent); level != fullDetail && ansi.StringWidth(name+" "+unread) <= room { // the name matters more
		badge = cmp.Or(badge, unread)
	}
	if badge != "" {
		room -= ansi.StringWidth(badge) + 1
	}
	first := spread(statusStyle.Render(dot)+" "+style.Render(cutMiddle(printable.Line(name), room))+mark, badge, width)
	switch {
	case level == fullDetail:
	case level == nameOnly || !needsYou(agent) && len(agent.Owes) == 0:
		return []string{first}
	case len(agent.Owes) == 0:
		return []string{first, "  " + statusStyle.Render(status)}
	case needsYou(agent):
		return []string{first, m.styles.caution.Render(fit("  needs you, owes "+m.owedNames(agent), width))}
	default:
		return []string{first, m.owesRow(agent, width)}
	}
	details := statusStyle.Render(status)
	if folder := cmp.Or(agent.Folder, agent.FolderThere); folder != "" && (agent.Unread == 0 || width > minSidebarWidth) {
		details += m.styles.faint.Render(" · " + printable.Line(cmp.Or(agent.Branch, filepath.Base(folder))))
	}
	unread := m.unreadBadge(agent)
	if ansi.StringWidth("  "+status+" "+unread) > width { // the status matters more
		unread = ""
	}
	rows := []string{first, spread("  "+details, unread, width)}
	if len(agent.Owes) > 0 {
		rows = append(rows, m.owesRow(agent, width))
	}
	return rows
}

func (m *Model) owesRow(agent api.Agent, width int) string {
	return m.styles.caution.Render(spread("  owes "+m.owedNames(agent), screens.Age(m.now().Sub(agent.OwesSince)), width))
}

// attentionBadge says that a session owes an answer, or else that it needs you. The mark before its name shows the latter too.
func (m *Model) attentionBadge(agent api.Agent) string {
	switch {
	case len(agent.Owes) > 0:
		return m.styles.caution.Render("owes")
	case needsYou(agent):
		return m.styles.caution.Render("needs you")
	}
	return ""
}

// owedNames names those who wait for an agent's answer.
func (m *Model) owedNames(agent api.Agent) string {
	names := slices.Clone(agent.Owes)
	if at := slices.Index(names, m.sidebar.you); at >= 0 {
		names[at] = "you"
	}
	return printable.Line(strings.Join(names, ", "))
}

func conversationName(name string) string {
	switch name {
	case allTraffic:
		return "All traffic"
	case api.NoticeSender:
		return "Notices"
	}
	return printable.Line(name)
}

// heldBadge counts the messages that wait for approval.
func (m *Model) heldBadge() string {
	if len(m.sidebar.held) == 0 {
		return ""
	}
	return m.styles.caution.Render(fmt.Sprint(len(m.sidebar.held), " held"))
}

// unreadBadge counts what an agent has yet to read.
func (m *Model) unreadBadge(agent api.Agent) string {
	if agent.Unread == 0 {
		return ""
	}
	return m.styles.caution.Render(fmt.Sprint(agent.Unread, " unread"))
}

// statusMark returns the symbol, the words and the style for a session's status. The symbols differ in
// shape, so that they can be told apart without colour.
func (m *Model) statusMark(agent api.Agent, running bool) (dot, word string, style lipgloss.Style) {
	switch {
	case agent.Status == api.StatusEnded && len(agent.Owes) > 0:
		return "×", "ended", m.styles.bad
	case !running || agent.Status == api.StatusEnded:
		return "×", "ended", m.styles.faint
	case agent.Status == api.StatusOffline:
		return "×", "offline", m.styles.faint
	case agent.NoInbox:
		return "×", "no inbox", m.styles.bad
	case needsYou(agent):
		return "!", "needs you" + m.waitingAge(agent), m.styles.caution
	case agent.Status == api.StatusWaiting:
		return "!", "at a prompt" + m.waitingAge(agent), m.styles.faint
	case agent.Paused && agent.Status == api.StatusBusy:
		return "‖", "paused, busy", m.styles.caution
	case agent.Paused:
		return "‖", "paused", m.styles.caution
	case agent.Status == api.StatusBusy:
		return "●", "busy", m.styles.good
	}
	return "○", printable.Line(string(agent.Status)), m.styles.faint
}

func (m *Model) waitingAge(agent api.Agent) string {
	if agent.WaitingSince.IsZero() {
		return ""
	}
	return " " + screens.Age(m.now().Sub(agent.WaitingSince))
}

// cutMiddle shortens a name to a width. It keeps the end, because that is where the names of two
// sessions in one project differ.
func cutMiddle(name string, width int) string {
	const kept = 4
	excess := ansi.StringWidth(name) - width
	if excess <= 0 || width <= kept {
		return name
	}
	return ansi.Truncate(name, width-kept, "…") + ansi.TruncateLeft(name, width+excess-kept, "")
}
