package screens

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/help"
	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/bubbles/progress"
	"github.com/charmbracelet/x/ansi"

	"agentrelay.invalid/relay/core"
)

const (
	margin      = 1
	roomyHeight = 16 // below it, blank rows give way to content
	barWidth    = 48
	proseWidth  = 100 // longer lines are hard to read
)

// View draws the steps and title, the body, then the prompt and the keys.
func (m *Model) View() string {
	if m.screen.Title == "" {
		return ""
	}
	body := m.detail.view
	if m.sheet == noSheet {
		body = m.panes
	}
	rows := slices.Concat(m.header(), body(), m.footer())
	for i, row := range rows {
		rows[i] = strings.Repeat(" ", margin) + ansi.Truncate(strings.TrimRight(row, " "), m.inner(), "…")
	}
	return strings.Join(rows, "\n")
}

func (m *Model) inner() int { return max(m.width-2*margin, 1) }

// layout draws the body into the rows that the header and the footer leave.
func (m *Model) layout() {
	footerRows := len(m.footer())
	m.layoutBody(m.inner(), m.height-len(m.header())-footerRows)
	if now := len(m.footer()); now != footerRows { // the full help lists the keys that this layout has
		m.layoutBody(m.inner(), m.height-len(m.header())-now)
	}
}

func (m *Model) layoutBody(width, height int) {
	m.list.items, m.list.ticks = m.screen.Items, m.screen.Mode == Tick
	if fold := m.screen.fold; fold > 0 {
		m.list.items[fold-1].lead = foldMark(m.unfolded)
		if !m.unfolded {
			m.list.items = m.list.items[:fold]
		}
	}
	m.field.Width = max(m.inner()-ansi.StringWidth(m.screen.AddLabel)-3, 1)
	m.pinned = nil
	switch {
	case m.sheet == oneDetail:
		m.detail.fill(m.detailRows(width), width, height)
	case m.sheet == everyDetail:
		m.detail.fill(m.theme.render(m.screen.whole(), width), width, height)
	case m.screen.pane.caption != "" && len(m.list.items) > 0:
		m.layoutPanes(width, height)
	default:
		m.placement = away
		prose := min(width, proseWidth)
		m.list.arrange(m.theme.render(m.screen.Text, width), m.list.paragraphs(m.theme, prose), m.theme.render(m.screen.After, prose), width, height)
	}
}

func (m *Model) header() []string {
	title := m.screen.Title
	if m.sheet == oneDetail {
		item := m.list.items[m.list.focus]
		title = strings.TrimSpace(item.Label + gutter + item.Aside)
	}
	rows := m.theme.render(Text{{spans: []span{{strong, title}}}}, m.inner())
	if m.height < roomyHeight {
		return slices.Concat([]string{m.steps()}, rows)
	}
	return slices.Concat([]string{m.steps(), ""}, rows, []string{""})
}

func (m *Model) steps() string {
	paint, current := m.theme.paint, slices.Index(m.screen.Steps, m.screen.Step)
	names := make([]string, len(m.screen.Steps))
	for i, name := range m.screen.Steps {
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
	if row := brand + strings.Join(names, paint(span{faint, " › "})); ansi.StringWidth(row) <= m.inner() || current < 0 {
		return row
	}
	return brand + names[current] + paint(span{faint, fmt.Sprintf("  step %d of %d", current+1, len(names))})
}

func (m *Model) footer() []string {
	return slices.Concat([]string{m.divider(span{}, m.position())}, m.prompt(), m.help())
}

// position says when the body goes on below the fold.
func (m *Model) position() span {
	body := &m.list.page
	if m.sheet != noSheet || m.placement == beneath || m.placement == beside && m.detail.below() > 0 {
		body = &m.detail
	}
	switch {
	case m.screen.Mode == Wait: // no key scrolls
	case body.below() > 0 && body == &m.detail && m.sheet == noSheet:
		return span{accent, " pgdn for more "}
	case body.below() > 0:
		return span{accent, " ↓ " + count(body.below(), "more line") + " "}
	case body.top > 0:
		return span{faint, " end "}
	}
	return span{}
}

// help lists as many keys as fit on a row, and always the key that lists them all.
func (m *Model) help() []string {
	view := help.New()
	view.ShortSeparator = " · "
	name, does := m.theme.styles[strong], m.theme.styles[faint]
	view.Styles = help.Styles{ShortKey: name, ShortDesc: does, ShortSeparator: does, FullKey: name, FullDesc: does, FullSeparator: does}
	keys := m.keys()
	if m.fullHelp && keys.help.Enabled() {
		return strings.Split(view.FullHelpView(keys.FullHelp()), "\n")
	}
	for shown := keys.ShortHelp(); ; shown = shown[:len(shown)-1] {
		row := view.ShortHelpView(slices.Concat(shown, []key.Binding{keys.help}))
		if ansi.StringWidth(row) <= m.inner() || len(shown) == 1 {
			return []string{row}
		}
	}
}

func (m *Model) prompt() []string {
	switch screen := m.screen; {
	case m.field.Focused():
		return m.field.rows(m.theme, screen.AddLabel)
	case screen.Mode == Wait:
		row := m.spinner.View() + " "
		if screen.Fraction > 0 {
			width := progress.WithWidth(min(m.inner()/3, barWidth))
			bar := progress.New(progress.WithSolidFill(string(magenta)), width, progress.WithColorProfile(m.theme.renderer.ColorProfile()))
			row += bar.ViewAs(screen.Fraction) + gutter
		}
		return []string{row + core.Printable(screen.Prompt)}
	case screen.Prompt == "":
		return nil
	case m.nudge:
		return m.theme.render(Text{{spans: []span{{accent, screen.Prompt + " "}, {strong, "Press y to agree; Enter alone does not."}}}}, m.inner())
	default:
		return m.theme.render(Text{{spans: []span{{accent, screen.Prompt}}}}, m.inner())
	}
}
