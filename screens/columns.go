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

// columnWidth returns the width on screen of a column's widest cell, plus the gutter. A column of
// empty cells has no width. Every table and list is lined up with columnWidth and padded, because
// text/tabwriter counts characters, and some characters take two columns of a terminal.
func columnWidth[Row any](rows []Row, cell func(Row) string) (width int) {
	for _, row := range rows {
		width = max(width, withGutter(cell(row)))
	}
	return width
}

// table draws rows of cells in columns, and returns the width of the widest line.
func (th Theme) table(rows [][]span) (lines []string, width int) {
	lines = make([]string, len(rows))
	for column := range rows[0] {
		cellWidth := columnWidth(rows, func(row []span) string { return row[column].text })
		for i, row := range rows {
			cell := row[column]
			lines[i] += th.paint(escapeSpans([]span{cell})...) + padded("", cellWidth-shownWidth(cell.text))
		}
	}
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
		width = max(width, ansi.StringWidth(lines[i]))
	}
	return lines, width
}

// columns are the widths that line up a list's items, each with the gutter before the next.
type columns struct{ lead, label, aside, tail int }

func columnsOf(items []Item) (c columns) {
	c.lead = columnWidth(items, func(item Item) string { return item.lead.text })
	c.label = columnWidth(items, func(item Item) string { return item.Label })
	c.aside = columnWidth(items, func(item Item) string { return item.Aside })
	for _, item := range items {
		c.tail = max(c.tail, spansWidth(item.tail))
	}
	return c
}

func (c columns) total() int { return c.lead + c.label + c.aside + c.tail }

// within narrows the label's column until the columns fit in a width. It drops the tail's column
// rather than make the label too short to be of use.
func (c columns) within(width int) columns {
	if width-(c.total()-c.label) < min(c.label, minLabelWidth) {
		c.tail = 0
	}
	c.label = max(min(c.label, width-(c.total()-c.label)), len(gutter)+1)
	return c
}

// cuts reports whether an item's label is too wide for its column.
func (c columns) cuts(item Item) bool { return withGutter(item.Label) > c.label }

func (c columns) row(item Item, label style) []span {
	row := []span{
		{item.lead.style, padded(item.lead.text, c.lead)},
		{label, padded(elided(item.Label, c.label-len(gutter)), c.label)},
		{code, padded(item.Aside, c.aside)},
	}
	if c.tail > 0 {
		row = append(row, item.tail...)
	}
	return row
}

// shownWidth returns how many columns of a terminal a text takes once it is escaped.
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
