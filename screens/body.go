package screens

import (
	"slices"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"
)

const proseWidth = 100 // longer lines are hard to read

// opened says which detail, if any, the person has opened to fill the body in place of the list.
type opened int

const (
	nothingOpened opened = iota
	oneDetail
	everyDetail
)

// body is the part of the window between a screen's title and its prompt: text, a list of items, and
// the highlighted item's detail.
type body struct {
	theme      Theme
	screen     Screen
	cols, rows int

	pinned    []string // text that stays above the panes
	list      list
	columns   columns
	detail    page
	details   map[detailKey][]string // a cache, since a long diff is slow to draw
	placement placement

	opened   opened
	unfolded bool
	revealed bool // the person has asked to see their own values
}

// arrange lays the body out again, after any change to its size, its content or the cursor.
func (b *body) arrange() {
	b.list.items = b.screen.Items
	if fold := b.screen.foldFrom; fold > 0 {
		b.list.items[fold-1].lead = foldMark(b.unfolded)
		if !b.unfolded {
			b.list.items = b.list.items[:fold]
		}
	}
	b.pinned = nil
	switch {
	case b.opened == oneDetail:
		b.detail.fill(b.detailRows(b.cols), b.cols, b.rows)
	case b.opened == everyDetail:
		b.detail.fill(b.theme.render(b.screen.fullText(), b.cols), b.cols, b.rows)
	case b.screen.pane.caption != "" && len(b.list.items) > 0:
		b.layoutPanes(b.cols, b.rows)
	default:
		b.placement = hidden
		prose := min(b.cols, proseWidth)
		b.list.arrange(b.theme.render(b.screen.Text, b.cols), b.list.paragraphs(b.theme, prose), b.theme.render(b.screen.After, prose), b.cols, b.rows)
	}
}

// browse handles a key that moves, scrolls, opens or folds.
func (b *body) browse(msg tea.KeyMsg, keys keymap) {
	switch {
	case key.Matches(msg, keys.reveal):
		b.revealed = !b.revealed
	case b.opened != nothingOpened && key.Matches(msg, keys.open, keys.back):
		b.open(nothingOpened)
	case b.onFold() && key.Matches(msg, keys.open):
		b.unfolded = !b.unfolded
		b.arrange()
		b.list.scrollTo(len(b.list.rows)) // to show as many of the new items as fit
		b.list.scrollToFocus()
	case key.Matches(msg, keys.open):
		b.open(oneDetail)
	case key.Matches(msg, keys.showAll):
		b.open(everyDetail)
	case b.opened != nothingOpened, b.placement != hidden && b.detail.overflows() && key.Matches(msg, keys.pageUp, keys.pageDown):
		b.detail.scroll(msg, keys)
	case b.list.navigate(msg, keys):
		b.detail.scrollTo(0)
		b.arrange()
		b.list.scrollToFocus()
	}
}

func (b *body) open(what opened) {
	b.opened = what
	b.detail.scrollTo(0)
}

// onFold reports whether the cursor is on the item that folds and unfolds those after it.
func (b *body) onFold() bool     { return b.screen.foldFrom > 0 && b.list.focus == b.screen.foldFrom-1 }
func (b *body) showsItems() bool { return b.opened == nothingOpened && len(b.list.items) > 0 }

// cursorIn returns the item to highlight once the screen is replaced by next. On a Wait screen, the
// cursor follows the work. On a Choose screen, it stays on the same item while others come and go, so
// that Enter never picks another.
func (b *body) cursorIn(next Screen) int {
	if next.Mode == Wait {
		return next.Focus
	}
	if next.Mode != Choose || b.list.focus >= len(b.screen.Items) || b.screen.Title != next.Title {
		return b.list.focus
	}
	picked := b.screen.Items[b.list.focus]
	return slices.IndexFunc(next.Items, func(item Item) bool { return item.Label == picked.Label && item.Value == picked.Value })
}

// keepCursorInView scrolls to the cursor, unless that would skip text that is yet to be read.
func (b *body) keepCursorInView() {
	if b.screen.Mode != Read || b.list.focus > 0 {
		b.list.scrollToFocus()
	}
}

// scrollHint says when there is more than is in view.
func (b *body) scrollHint() span {
	scrolled := &b.list.page
	if b.opened != nothingOpened || b.placement == beneath || b.placement == beside && b.detail.below() > 0 {
		scrolled = &b.detail
	}
	switch {
	case b.screen.Mode == Wait: // no key scrolls
	case scrolled.below() > 0 && scrolled == &b.detail && b.opened == nothingOpened:
		return span{accent, " pgdn for more "}
	case scrolled.below() > 0:
		return span{accent, " ↓ " + plural(scrolled.below(), "more line") + " "}
	case scrolled.top > 0:
		return span{faint, " end "}
	}
	return span{}
}
