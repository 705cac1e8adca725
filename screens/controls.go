package screens

import (
	"cmp"

	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/bubbles/progress"
	"github.com/charmbracelet/bubbles/spinner"
	tea "github.com/charmbracelet/bubbletea"

	"agentrelay.invalid/relay/core/sys/printable"
)

const maxBarWidth = 48

// control handles the keys and draws the prompt. There is one for each Mode, and the field takes over
// while it is typed in.
type control interface {
	keys() keymap
	// update takes a message that does not leave the screen.
	update(tea.Msg) tea.Cmd
	// prompt draws the rows between the body and the keys.
	prompt(width int) []string
}

func newControl(mode Mode, b *body) (control, tea.Cmd) {
	switch mode {
	case Consent:
		return &consenting{reading: reading{b}}, nil
	case Tick:
		b.list.ticks = true
		return ticking{reading{b}}, nil
	case Wait:
		c := &waiting{b, spinner.New(spinner.WithSpinner(spinner.MiniDot), spinner.WithStyle(b.theme.styles[accent]))}
		return c, c.spinner.Tick
	default:
		return reading{b}, nil
	}
}

// reading is the control of the Read and Choose screens. The person browses the body and goes on with
// Enter, which also chooses the highlighted item.
type reading struct{ *body }

func (c reading) keys() keymap {
	keys := c.browsingKeys()
	keys.next = bindIf(true, "enter", cmp.Or(c.screen.KeyLabel, "continue"), "enter", "ctrl+j")
	keys.back = bindIf(!c.screen.noWayBack || c.opened != nothingOpened, "esc", "back", "esc")
	keys.add = bindIf(c.screen.AddLabel != "", "a", "add a folder", "a")
	keys.options = bindIf(c.screen.HasOptions, "o", "options", "o")
	keys.help = bindIf(true, "?", "keys", "?")
	keys.quit = bindIf(true, "q", "quit", "q")
	return keys
}

func (c reading) update(msg tea.Msg) tea.Cmd {
	if pressed, isKey := msg.(tea.KeyMsg); isKey {
		c.browse(pressed, c.keys())
	}
	return nil
}

func (c reading) prompt(width int) []string {
	if c.screen.Prompt == "" {
		return nil
	}
	return c.theme.render(paragraph(span{accent, c.screen.Prompt}), width)
}

// consenting is the control of a Consent screen. It goes on with y, and never with Enter.
type consenting struct {
	reading
	triedEnter bool
}

func (c *consenting) keys() keymap {
	keys := c.reading.keys()
	keys.next.SetEnabled(false)
	keys.yes = bindIf(true, "y", "yes", "y", "Y")
	keys.no = bindIf(true, "n", "no", "n", "N")
	return keys
}

func (c *consenting) update(msg tea.Msg) tea.Cmd {
	if pressed, isKey := msg.(tea.KeyMsg); isKey && pressed.Type == tea.KeyEnter {
		c.triedEnter = true
	}
	return c.reading.update(msg)
}

func (c *consenting) prompt(width int) []string {
	if !c.triedEnter {
		return c.reading.prompt(width)
	}
	return c.theme.render(paragraph(span{accent, c.screen.Prompt + " "}, span{strong, "Press y to agree; Enter alone does not."}), width)
}

// ticking is the control of a Tick screen, which gives each item a checkbox.
type ticking struct{ reading }

func (c ticking) keys() keymap {
	keys := c.reading.keys()
	keys.tick = bindIf(c.showsItems(), "space", "tick", " ", "x")
	keys.tickAll = bindIf(c.showsItems() && c.screen.pane.caption != "", "a", "tick all", "a")
	return keys
}

func (c ticking) update(msg tea.Msg) tea.Cmd {
	pressed, _ := msg.(tea.KeyMsg)
	switch keys := c.keys(); {
	case key.Matches(pressed, keys.tick):
		item := &c.list.items[c.list.focus]
		item.Ticked = !item.Ticked
		c.list.scrollToFocus()
	case key.Matches(pressed, keys.tickAll):
		c.list.tickAll()
	default:
		return c.reading.update(msg)
	}
	return nil
}

// waiting is the control of a Wait screen, which shows a spinner and a progress bar.
type waiting struct {
	*body
	spinner spinner.Model
}

func (c *waiting) keys() keymap {
	return keymap{back: bindIf(c.screen.KeyLabel != "", "esc", c.screen.KeyLabel, "esc")}
}

func (c *waiting) update(msg tea.Msg) (cmd tea.Cmd) {
	c.spinner, cmd = c.spinner.Update(msg)
	return cmd
}

func (c *waiting) prompt(width int) []string {
	row := c.spinner.View() + " "
	if c.screen.Fraction > 0 {
		bar := progress.New(progress.WithSolidFill(string(magenta)), progress.WithColorProfile(c.theme.renderer.ColorProfile()))
		bar.Width = min(width/3, maxBarWidth)
		row += bar.ViewAs(c.screen.Fraction) + gutter
	}
	return []string{row + printable.Line(c.screen.Prompt)}
}
