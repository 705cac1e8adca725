package screens

import (
	"slices"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
)

// maxShortList is how many items of two rows each fit on a screen of 80x24.
const maxShortList = 7

// list is a screen's items with a cursor, on a page with the text around them.
type list struct {
	page
	items    []Item
	ticks    bool
	focus    int
	itemRows [][2]int // each item's first and last row on the page
}

// arrange fills the page with each item's rows, between the rows above and below.
func (l *list) arrange(above []string, items [][]string, after []string, width, height int) {
	rows := slices.Clone(above)
	separate := func() {
		if len(rows) > 0 {
			rows = append(rows, "")
		}
	}
	dense := len(slices.Concat(items...))
	spaced := dense > len(items) && len(above)+dense+len(items)+len(after)+1 <= height
	l.itemRows = nil
	for i, item := range items {
		if i == 0 || spaced {
			separate()
		}
		l.itemRows = append(l.itemRows, [2]int{len(rows), len(rows) + len(item) - 1})
		rows = append(rows, item...)
	}
	if len(after) > 0 {
		separate()
	}
	l.fill(append(rows, after...), width, height)
}

// mark returns an item's cursor and tick box, and the style of its label.
func (l *list) mark(i int) (mark span, label style) {
	mark = span{faint, " "}
	if l.ticks && l.items[i].Ticked {
		mark = span{good, "  [x]"}
	} else if l.ticks {
		mark = span{faint, "  [ ]"}
	}
	if i == l.focus {
		return span{accent, "❯" + mark.text[1:]}, accent
	}
	return mark, plain
}

func (l *list) markWidth() int {
	if l.ticks {
		return len("  [x] ")
	}
	return len("  ")
}

// singleRows draws each item on one row, lined up in columns.
func (l *list) singleRows(theme Theme, c columns, withDetails bool) (items [][]string) {
	for i, item := range l.items {
		mark, label := l.mark(i)
		row := c.row(item, label)
		if withDetails {
			row = append(row, item.details())
		}
		items = append(items, theme.render(marked(0, mark, row...), 0))
	}
	return items
}

// paragraphs draws the items with their details: beside them if all fit, else beneath. In a
// long list, only the highlighted item and those with a warning take more than a row.
func (l *list) paragraphs(theme Theme, width int) [][]string {
	c := columnsOf(l.items)
	items := l.singleRows(theme, c, true)
	overflows := func(item Item) bool {
		return item.warning != "" || l.markWidth()+c.total()+shownWidth(item.details().text) > width
	}
	if !slices.ContainsFunc(l.items, overflows) {
		return items
	}
	for i, item := range l.items {
		if len(l.items) > maxShortList {
			if !overflows(item) || i != l.focus && item.warning == "" {
				items[i][0] = ansi.Truncate(items[i][0], width, "…")
				continue
			}
			item.Label = padded(item.Label, c.label-len(gutter))
		}
		mark, label := l.mark(i)
		text := item.text(mark, label, l.markWidth())
		if i == l.focus && len(item.Details) > 0 {
			text[1].spans[0].style = plain
		}
		items[i] = theme.render(text, width)
	}
	return items
}

// navigate moves the cursor while there is an item to move to, and scrolls otherwise. It
// reports whether the cursor moved.
func (l *list) navigate(msg tea.KeyMsg, keys keymap) bool {
	was, last := l.focus, max(len(l.items)-1, 0)
	switch {
	case key.Matches(msg, keys.up) && l.focus > 0:
		l.focus--
	case key.Matches(msg, keys.down) && l.focus < last && l.itemRows[l.focus][0] < l.top+l.height:
		l.focus++
	case key.Matches(msg, keys.top):
		l.focus = 0
		l.scrollTo(0)
	case key.Matches(msg, keys.bottom):
		l.focus = last
		l.scrollTo(len(l.rows))
	default:
		l.scroll(msg, keys)
	}
	return l.focus != was
}

// scrollToFocus scrolls just enough to show the focused item.
func (l *list) scrollToFocus() {
	if l.focus < len(l.itemRows) {
		rows := l.itemRows[l.focus]
		l.scrollTo(min(max(l.top, rows[1]+1-l.height), rows[0]))
	}
}

// tickAll ticks every item, or unticks them if all are ticked.
func (l *list) tickAll() {
	someUnticked := slices.ContainsFunc(l.items, func(item Item) bool { return !item.Ticked })
	for i := range l.items {
		l.items[i].Ticked = someUnticked
	}
}
