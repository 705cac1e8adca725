package screens

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"agentrelay.invalid/relay/core/sys/printable"
)

const (
	gutter        = "  "
	minLabelWidth = 30
)

// columns are the widths that line up a list's items, each with the gutter before the next.
type columns struct{ lead, label, aside, tail int }

func columnsOf(items []Item) (c columns) {
	for _, item := range items {
		c.lead = max(c.lead, withGutter(item.lead.text))
		c.label = max(c.label, withGutter(item.Label))
		c.aside = max(c.aside, withGutter(item.Aside))
		c.tail = max(c.tail, spansWidth(item.tail))
	}
	return c
}

func (c columns) total() int { return c.lead + c.label + c.aside + c.tail }

// within narrows the label until the columns fit, and gives up the tail before the label is useless.
func (c columns) within(width int) columns {
	if width-(c.total()-c.label) < min(c.label, minLabelWidth) {
		c.tail = 0
	}
	c.label = max(min(c.label, width-(c.total()-c.label)), len(gutter)+1)
	return c
}

// cuts reports whether an item's label is too wide for its column.
func (c columns) cuts(item Item) bool { return withGutter(item.Label) > c.label }

func (c columns) row(item Item, label role) []span {
	row := []span{
		{item.lead.role, padded(item.lead.text, c.lead)},
		{label, padded(elided(item.Label, c.label-len(gutter)), c.label)},
		{code, padded(item.Aside, c.aside)},
	}
	if c.tail > 0 {
		row = append(row, item.tail...)
	}
	return row
}

func shownWidth(text string) int { return ansi.StringWidth(printable.Line(text)) }

func spansWidth(spans []span) (width int) {
	for _, s := range spans {
		width += shownWidth(s.text)
	}
	return width
}

func withGutter(text string) int {
	if text == "" {
		return 0
	}
	return shownWidth(text) + len(gutter)
}

func padded(text string, width int) string {
	return text + strings.Repeat(" ", max(width-shownWidth(text), 0))
}

// elided cuts text to a width. A path loses its middle, since both of its ends tell it apart.
func elided(text string, width int) string {
	text = printable.Line(text)
	excess := ansi.StringWidth(text) - width
	if excess <= 0 || !strings.Contains(text, "/") {
		return ansi.Truncate(text, width, "…")
	}
	head := width / 2
	return ansi.Truncate(text, head, "") + ansi.TruncateLeft(text, head+excess+1, "…")
}
