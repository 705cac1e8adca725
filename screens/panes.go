package screens

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	besideWidth    = 110 // from this width of terminal, the detail stands beside the list
	minListRows    = 3
	minDetailRows  = 5
	minPanesHeight = 2*minListRows + 1 // for a list, a caption and the start of a detail
	minBodyHeight  = 11                // with less, the detail gets only the rows that the list leaves
	paneDivider    = " │ "
)

// placement is where the highlighted item's detail is.
type placement int

const (
	away placement = iota
	beneath
	beside
)

// detailKey is all that a detail's rows depend on, within one screen.
type detailKey struct {
	item, width   int
	revealed, cut bool
}

// layoutPanes shares the body between the screen's text, the list and the detail.
func (m *Model) layoutPanes(width, height int) {
	// The text stays in view where it leaves room for both panes, and else scrolls with the list.
	above := m.theme.render(m.screen.Text, width)
	if len(above) > 0 && height >= minBodyHeight && height-len(above)-1 >= minPanesHeight {
		m.pinned = slices.Concat(above, []string{""})
		above = nil
		height -= len(m.pinned)
	}
	c := columnsOf(m.list.items)
	listWidth, listHeight := width, height
	wanted := m.list.markWidth() + c.total()
	spare := width - ansi.StringWidth(paneDivider) - m.screen.pane.minWidth
	listRows := len(above) + min(len(above), 1) + len(m.list.items) // a blank row follows any text
	crowded := height < minBodyHeight && m.pinned == nil && listRows+1+minDetailRows > height
	switch {
	case crowded:
		m.placement = away
	case m.width >= besideWidth && above == nil && (m.screen.pane.long || wanted <= spare):
		m.placement = beside
		listWidth = min(wanted, spare)
	default:
		m.placement = beneath
		listHeight = min(height-1-m.rowsForDetail(width, height), listRows)
	}
	m.columns = c.within(listWidth - m.list.markWidth())
	m.list.arrange(above, m.list.table(m.theme, m.columns, false), nil, listWidth, listHeight)

	switch m.placement {
	case beside:
		width -= listWidth + ansi.StringWidth(paneDivider)
		m.detail.fill(m.detailRows(width), width, height-1)
	case beneath:
		m.detail.fill(m.detailRows(width), width, height-listHeight-1)
	case away:
	}
}

// rowsForDetail is what the list must leave, however long it is. It does not depend on the
// cursor, so that the panes keep still.
func (m *Model) rowsForDetail(width, height int) int {
	if m.screen.pane.long {
		return min(max(height/2, minDetailRows), height-1-minListRows)
	}
	tallest := 1
	for _, item := range m.list.items {
		tallest = max(tallest, len(m.theme.render(item.detail(false), width)))
	}
	return min(tallest, height-1-minListRows)
}

// detailRows draws the highlighted item's detail, under its label if the list had to cut that.
func (m *Model) detailRows(width int) []string {
	if len(m.list.items) == 0 {
		return nil
	}
	item := m.list.items[m.list.focus]
	id := detailKey{m.list.focus, width, m.revealed, m.sheet == noSheet && m.screen.pane.long && m.columns.cuts(item)}
	if _, drawn := m.details[id]; !drawn {
		var text Text
		if id.cut {
			text.say(0, strong, item.Label)
		}
		m.details[id] = m.theme.render(append(text, item.detail(m.revealed)...), width)
	}
	return m.details[id]
}

func (m *Model) panes() []string {
	rows := m.list.view()
	switch m.placement {
	case beneath:
		rows = slices.Concat(rows, []string{m.caption()}, m.detail.view())
	case beside:
		for i, row := range slices.Concat([]string{m.caption()}, m.detail.view()) {
			rows[i] += m.theme.paint(span{faint, paneDivider}) + row
		}
	case away:
	}
	return slices.Concat(m.pinned, rows)
}

// caption heads the detail. Beneath the list it also closes that, and says when there is more.
func (m *Model) caption() string {
	if m.placement == beside {
		return m.theme.paint(span{strong, m.screen.pane.caption})
	}
	var more span
	if below := m.list.below(); below > 0 {
		more = span{accent, " ↓ " + count(below, "more row") + " "}
	}
	return m.divider(span{strong, " " + m.screen.pane.caption + " "}, more)
}

// divider is a line across the body, with words near its ends.
func (m *Model) divider(left, right span) string {
	dashes := func(n int) string { return m.theme.paint(span{faint, strings.Repeat("─", max(n, 0))}) }
	return dashes(2) + m.theme.paint(left) + dashes(m.inner()-2-spansWidth([]span{left, right})) + m.theme.paint(right)
}
