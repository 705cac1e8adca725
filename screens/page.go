package screens

import (
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
)

// page is rows of text that scroll. Unlike a bubbles viewport it never measures the rows out
// of sight, so the cursor passes over a long diff at no cost.
type page struct {
	rows          []string
	top           int // the first row in view
	width, height int
}

func (p *page) fill(rows []string, width, height int) {
	*p = page{rows: rows, top: p.top, width: width, height: max(height, 1)}
	p.scrollTo(p.top)
}

func (p *page) scrollTo(row int) { p.top = max(min(row, len(p.rows)-p.height), 0) }
func (p *page) overflows() bool  { return len(p.rows) > p.height }

// below counts the rows that are out of view at the bottom.
func (p *page) below() int { return max(len(p.rows)-p.top-p.height, 0) }

// view returns exactly height rows of exactly width columns.
func (p *page) view() []string {
	shown := make([]string, p.height)
	copy(shown, p.rows[p.top:])
	for i, row := range shown {
		row = ansi.Truncate(row, p.width, "")
		shown[i] = row + strings.Repeat(" ", p.width-ansi.StringWidth(row))
	}
	return shown
}

func (p *page) scroll(msg tea.KeyMsg, keys keymap) {
	switch {
	case key.Matches(msg, keys.up):
		p.scrollTo(p.top - 1)
	case key.Matches(msg, keys.down):
		p.scrollTo(p.top + 1)
	case key.Matches(msg, keys.pageUp):
		p.scrollTo(p.top - p.height)
	case key.Matches(msg, keys.pageDown):
		p.scrollTo(p.top + p.height)
	case key.Matches(msg, keys.top):
		p.scrollTo(0)
	case key.Matches(msg, keys.bottom):
		p.scrollTo(len(p.rows))
	}
}
