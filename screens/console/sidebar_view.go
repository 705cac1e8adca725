package console

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/messaging"
)

// sidebarRows gives each session a second row if all fit, and scrolls to the selection if they do not.
func (m *model) sidebarRows(width, height int) []string {
	rows, selected := m.listConversations(width, true)
	if len(rows) > height {
		rows, selected = m.listConversations(width, false)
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

func (m *model) listConversations(width int, roomy bool) (rows []string, selected int) {
	for _, section := range m.sidebar.sections() {
		if section.title != "" && len(section.names) > 0 {
			rows = append(rows, "", m.styles.faint.Render(" "+section.title))
		}
		for _, name := range section.names {
			mark := " "
			if name == m.sidebar.selected {
				mark = m.styles.you.Render("▌")
				selected = len(rows)
			}
			for _, row := range m.conversationRows(name, width-2, roomy) {
				rows = append(rows, mark+row)
			}
		}
	}
	return rows, selected
}

func (m *model) conversationRows(name string, width int, roomy bool) []string {
	style := m.styles.plain
	if name == m.sidebar.selected {
		style = m.styles.you
	}
	if name == everything {
		return []string{style.Render("All traffic")}
	}
	badge := ""
	if count := m.sidebar.forYou(name); count > 0 {
		badge = m.styles.you.Render(fmt.Sprint(count, " new"))
	}
	agent, listed := m.sidebar.agent(name)
	if !m.sidebar.isSession(name) {
		return []string{spread(style.Render(core.Printable(name)), cmp.Or(badge, m.unreadBadge(agent)), width)}
	}
	dot, status, statusStyle := m.status(agent, listed)
	if !roomy {
		badge = cmp.Or(badge, m.unreadBadge(agent))
	}
	room := width - 2
	if badge != "" {
		room -= ansi.StringWidth(badge) + 1
	}
	first := spread(statusStyle.Render(dot)+" "+style.Render(cutMiddle(core.Printable(name), room)), badge, width)
	if !roomy {
		return []string{first}
	}
	details := statusStyle.Render(status)
	if agent.Folder != "" && (agent.Unread == 0 || width > minSidebarWidth) {
		details += m.styles.faint.Render(" · " + core.Printable(cmp.Or(agent.Branch, filepath.Base(agent.Folder))))
	}
	return []string{first, spread("  "+details, m.unreadBadge(agent), width)}
}

// unreadBadge counts what an agent has yet to read.
func (m *model) unreadBadge(agent messaging.Agent) string {
	if agent.Unread == 0 {
		return ""
	}
	return m.styles.caution.Render(fmt.Sprint(agent.Unread, " unread"))
}

// status has a shape for each state, so that it needs no colour.
func (m *model) status(agent messaging.Agent, running bool) (dot, word string, style lipgloss.Style) {
	switch {
	case !running:
		return "×", "ended", m.styles.faint
	case agent.NoInbox:
		return "×", "no inbox", m.styles.bad
	case agent.Status == "waiting":
		return "!", "needs you", m.styles.caution
	case agent.Status == "busy":
		return "●", "busy", m.styles.good
	}
	return "○", core.Printable(agent.Status), m.styles.faint
}

// cutMiddle keeps a name's end, where two sessions of one project differ.
func cutMiddle(name string, width int) string {
	const kept = 4
	excess := ansi.StringWidth(name) - width
	if excess <= 0 || width <= kept {
		return name
	}
	return ansi.Truncate(name, width-kept, "…") + ansi.TruncateLeft(name, width+excess-kept, "")
}
