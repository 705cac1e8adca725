package screens

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	minWidthForSidePane = 110 // from this width of terminal, the detail stands beside the list
	minListRows         = 3
	minDetailRows       = 5
	minPanesHeight      = 2*minListRows + 1 // for a list, a caption and the start of a detail
	minBodyHeight       = 11                // with less, the detail gets only the rows that the list leaves
	paneDivider         = " │ "
)

// placement is where the highlighted item's detail is.
type placement int

const (
	hidden placement = iota
	beneath
	beside
)

// detailKey is the key of the cache of drawn details. It holds all that a detail's rows depend on
// within one screen.
type detailKey struct {
	item, width   int
	revealed, cut bool
}

// layoutPanes shares the body between the screen's text, the list and the detail.
func (b *body) layoutPanes(width, height int) {
	// The text stays in view where it leaves room for both panes, and else scrolls with the list.
	above := b.theme.render(b.screen.Text, width)
	if len(above) > 0 && height >= minBodyHeight && height-len(above)-1 >= minPanesHeight {
		b.pinned = slices.Concat(above, []string{""})
		above = nil
		height -= len(b.pinned)
	}
	c := columnsOf(b.list.items)
	listWidth, listHeight := width, height
	wanted := b.list.markWidth() + c.total()
	spare := width - ansi.StringWidth(paneDivider) - b.screen.pane.minWidth
	listRows := len(above) + min(len(above), 1) + len(b.list.items) // a blank row follows any text
	crowded := height < minBodyHeight && b.pinned == nil && listRows+1+minDetailRows > height
	switch {
	case crowded:
		b.placement = hidden
	case b.cols+2*margin >= minWidthForSidePane && above == nil && (b.screen.pane.long || wanted <= spare):
		b.placement = beside
		listWidth = min(wanted, spare)
	default:
		b.placement = beneath
		listHeight = min(height-1-b.rowsForDetail(width, height), listRows)
	}
	b.columns = c.within(listWidth - b.list.markWidth())
	b.list.arrange(above, b.list.singleRows(b.theme, b.columns, false), nil, listWidth, listHeight)

	switch b.placement {
	case beside:
		width -= listWidth + ansi.StringWidth(paneDivider)
		b.detail.fill(b.detailRows(width), width, height-1)
	case beneath:
		b.detail.fill(b.detailRows(width), width, height-listHeight-1)
	case hidden:
	}
}

// rowsForDetail returns how many rows to reserve for a detail beneath the list. The number does not
// depend on the cursor, so that the panes keep their sizes as it moves.
func (b *body) rowsForDetail(width, height int) int {
	if b.screen.pane.listFirst {
		return min(minDetailRows, height-1-minListRows)
	}
	if b.screen.pane.long {
		return min(max(height/2, minDetailRows), height-1-minListRows)
	}
	tallest := 1
	for _, item := range b.list.items {
		tallest = max(tallest, len(b.theme.render(item.detail(false), width)))
	}
	return min(tallest, height-1-minListRows)
}

// detailRows draws the highlighted item's detail, under its label if the list had to cut that.
func (b *body) detailRows(width int) []string {
	if len(b.list.items) == 0 {
		return nil
	}
	item := b.list.items[b.list.focus]
	id := detailKey{b.list.focus, width, b.revealed, b.opened == nothingOpened && b.screen.pane.long && b.columns.cuts(item)}
	if _, drawn := b.details[id]; !drawn {
		var text Text
		if id.cut {
			text.addLines(0, strong, item.Label)
		}
		b.details[id] = b.theme.render(append(text, item.detail(b.revealed)...), width)
	}
	return b.details[id]
}

func (b *body) view() []string {
	if b.opened != nothingOpened {
		return b.detail.view()
	}
	rows := b.list.view()
	switch b.placement {
	case beneath:
		rows = slices.Concat(rows, []string{b.caption()}, b.detail.view())
	case beside:
		for i, row := range slices.Concat([]string{b.caption()}, b.detail.view()) {
			rows[i] += b.theme.paint(span{faint, paneDivider}) + row
		}
	case hidden:
	}
	return slices.Concat(b.pinned, rows)
}

// caption returns the heading of the detail pane. Beneath the list, it is a divider that also says how
// many rows of the list are out of view.
func (b *body) caption() string {
	if b.placement == beside {
		return b.theme.paint(span{strong, b.screen.pane.caption})
	}
	var more span
	if below := b.list.below(); below > 0 {
		more = span{accent, " ↓ " + plural(below, "more row") + " "}
	}
	return b.divider(span{strong, " " + b.screen.pane.caption + " "}, more)
}

// divider is a line across the body, with words near its ends.
func (b *body) divider(left, right span) string {
	dashes := func(n int) string { return b.theme.paint(span{faint, strings.Repeat("─", max(n, 0))}) }
	return dashes(2) + b.theme.paint(left) + dashes(b.cols-2-spansWidth([]span{left, right})) + b.theme.paint(right)
}
