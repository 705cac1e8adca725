package screens

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/help"
	"github.com/charmbracelet/x/ansi"
)

const (
	margin      = 1
	roomyHeight = 16 // below it, blank rows give way to content
)

// View draws the steps and title, the body, then the prompt and the keys.
func (m *Model) View() string {
	if m.screen.Title == "" {
		return ""
	}
	rows := slices.Concat(m.header(), m.view(), m.footer())
	for i, row := range rows {
		rows[i] = strings.Repeat(" ", margin) + ansi.Truncate(strings.TrimRight(row, " "), m.cols, "…")
	}
	return strings.Join(rows, "\n")
}

// layout draws the body into the rows that the header and the footer leave.
func (m *Model) layout() {
	m.cols = max(m.width-2*margin, 1)
	m.field.Width = max(m.cols-ansi.StringWidth(m.field.Prompt)-1, 1)
	footerRows := len(m.footer())
	m.rows = m.height - len(m.header()) - footerRows
	m.arrange()
	if grown := len(m.footer()) - footerRows; grown != 0 { // the full help lists the keys that this layout has
		m.rows -= grown
		m.arrange()
	}
}

func (m *Model) header() []string {
	title := m.screen.Title
	if m.opened == oneDetail {
		item := m.list.items[m.list.focus]
		title = strings.TrimSpace(item.Label + gutter + item.Aside)
	}
	rows := m.theme.render(paragraph(span{strong, title}), m.cols)
	if m.height < roomyHeight {
		return slices.Concat([]string{m.steps()}, rows)
	}
	return slices.Concat([]string{m.steps(), ""}, rows, []string{""})
}

func (m *Model) steps() string {
	paint, current := m.theme.paint, slices.Index(m.screen.Steps, m.screen.Step)
	names := make([]string, len(m.screen.Steps))
	for i, step := range m.screen.Steps {
		name := string(step)
		switch {
		case i < current:
			names[i] = name
		case i == current:
			names[i] = paint(span{accent, "● " + name})
		default:
			names[i] = paint(span{faint, name})
		}
	}
	brand := paint(span{badge, " relay "}) + gutter
	if row := brand + strings.Join(names, paint(span{faint, " › "})); ansi.StringWidth(row) <= m.cols || current < 0 {
		return row
	}
	return brand + names[current] + paint(span{faint, fmt.Sprintf("  step %d of %d", current+1, len(names))})
}

func (m *Model) footer() []string {
	return slices.Concat([]string{m.divider(span{}, m.scrollHint())}, m.active().prompt(m.cols), m.help())
}

// help lists as many keys as fit on a row, and always ?, which lists them all.
func (m *Model) help() []string {
	view := help.New()
	name, does := m.theme.styles[strong], m.theme.styles[faint]
	view.Styles = help.Styles{ShortKey: name, ShortDesc: does, ShortSeparator: does, FullKey: name, FullDesc: does, FullSeparator: does}
	keys := m.keys()
	if m.fullHelp && keys.help.Enabled() {
		return strings.Split(view.FullHelpView(keys.FullHelp()), "\n")
	}
	return []string{KeyRow(view, m.cols, keys.ShortHelp(), keys.help)}
}
