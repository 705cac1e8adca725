package screens

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/help"
	"github.com/charmbracelet/bubbles/progress"
	"github.com/charmbracelet/x/ansi"

	"agentrelay.invalid/relay/core"
)

const (
	margin      = 1
	roomyHeight = 16 // below it, blank rows give way to content
	barWidth    = 48
)

// View draws the steps and title, the scrolling body, then the prompt and the keys.
func (m *Model) View() string {
	if m.screen.Title == "" {
		return ""
	}
	rows := slices.Concat(m.header(), strings.Split(m.body.View(), "\n"), m.footer())
	for i, row := range rows {
		rows[i] = strings.Repeat(" ", margin) + ansi.Truncate(strings.TrimRight(row, " "), m.inner(), "…")
	}
	return strings.Join(rows, "\n")
}

func (m *Model) inner() int { return max(m.width-2*margin, 1) }

// layout wraps the body for the current width.
func (m *Model) layout() {
	rows := m.theme.render(m.screen.Text, m.inner())
	separate := func() {
		if len(rows) > 0 {
			rows = append(rows, "")
		}
	}
	m.itemRows = nil
	for i := range m.screen.Items {
		if i == 0 || m.height >= roomyHeight && m.screen.Mode == Tick {
			separate()
		}
		first := len(rows)
		rows = append(rows, m.theme.render(m.item(i), m.inner())...)
		m.itemRows = append(m.itemRows, [2]int{first, len(rows) - 1})
	}
	if len(m.screen.After) > 0 {
		separate()
		rows = append(rows, m.theme.render(m.screen.After, m.inner())...)
	}
	m.body.SetContent(strings.Join(rows, "\n"))
	m.fit()
}

// fit gives the body the rows that the header and the footer leave.
func (m *Model) fit() {
	m.input.Width = max(m.inner()-ansi.StringWidth(m.screen.AddLabel)-3, 1)
	m.body.Width, m.body.Height = m.inner(), max(m.height-len(m.header())-len(m.footer()), 1)
	m.body.SetYOffset(m.body.YOffset)
}

func (m *Model) item(i int) Text {
	item, mark, label := m.screen.Items[i], span{faint, " "}, plain
	if i == m.focus {
		mark, label = span{accent, "❯"}, accent
	}
	if m.screen.Mode == Tick && item.Ticked {
		mark.text += " [x]"
		if i != m.focus {
			mark.role = good
		}
	} else if m.screen.Mode == Tick {
		mark.text += " [ ]"
	}
	return item.text(mark, label, ansi.StringWidth(mark.text)+1)
}

func (m *Model) header() []string {
	title := m.theme.render(Text{{spans: []span{{strong, m.screen.Title}}}}, m.inner())
	if m.height < roomyHeight {
		return slices.Concat([]string{m.steps()}, title)
	}
	return slices.Concat([]string{m.steps(), ""}, title, []string{""})
}

func (m *Model) steps() string {
	paint, current := m.theme.paint, slices.Index(m.screen.Steps, m.screen.Step)
	names := make([]string, len(m.screen.Steps))
	for i, name := range m.screen.Steps {
		switch {
		case i < current:
			names[i] = paint(span{good, "✓ "}) + name
		case i == current:
			names[i] = paint(span{accent, "● " + name})
		default:
			names[i] = paint(span{faint, "○ " + name})
		}
	}
	brand := paint(span{badge, " relay "}) + "  "
	if row := brand + strings.Join(names, "  "); ansi.StringWidth(row) <= m.inner() || current < 0 {
		return row
	}
	return brand + names[current] + paint(span{faint, fmt.Sprintf(" %d/%d", current+1, len(names))})
}

func (m *Model) footer() []string {
	keys := help.New()
	keys.ShowAll, keys.ShortSeparator = m.fullHelp, " · "
	name, does := m.theme.styles[strong], m.theme.styles[faint]
	keys.Styles = help.Styles{ShortKey: name, ShortDesc: does, ShortSeparator: does, FullKey: name, FullDesc: does, FullSeparator: does}
	return slices.Concat([]string{m.rule()}, m.prompt(), strings.Split(keys.View(keysFor(m.screen, m.input.Focused())), "\n"))
}

// rule closes the body, and says when there is more of it.
func (m *Model) rule() string {
	var where span
	switch {
	case !m.body.AtBottom():
		where = span{accent, fmt.Sprintf(" ↓ %s ", count(m.body.TotalLineCount()-m.body.YOffset-m.body.Height, "more line"))}
	case !m.body.AtTop():
		where = span{faint, " end "}
	}
	return m.theme.paint(span{faint, strings.Repeat("─", max(m.inner()-ansi.StringWidth(where.text), 0))}) + m.theme.paint(where)
}

func (m *Model) prompt() []string {
	switch screen := m.screen; {
	case m.input.Focused():
		return []string{m.theme.paint(span{accent, screen.AddLabel + ": "}) + m.input.View()}
	case screen.Mode == Wait:
		rows := []string{m.spinner.View() + " " + core.Printable(screen.Prompt)}
		if screen.Fraction > 0 {
			bar := progress.New(progress.WithSolidFill(string(magenta)), progress.WithWidth(min(m.inner(), barWidth)), progress.WithColorProfile(m.theme.renderer.ColorProfile()))
			rows = append(rows, bar.ViewAs(screen.Fraction))
		}
		return rows
	case screen.Prompt == "":
		return nil
	case m.nudge:
		return m.theme.render(Text{{spans: []span{{accent, screen.Prompt + " "}, {caution, "Press y to agree; Enter alone does not."}}}}, m.inner())
	default:
		return m.theme.render(Text{{spans: []span{{accent, screen.Prompt}}}}, m.inner())
	}
}
