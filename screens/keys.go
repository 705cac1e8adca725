package screens

import (
	"github.com/charmbracelet/bubbles/help"
	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/x/ansi"
)

// keymap holds the keys that work at one moment, each with its help text.
type keymap struct {
	up, down, pageUp, pageDown, top, bottom key.Binding
	tick, tickAll, add, complete, options   key.Binding
	open, showAll, reveal                   key.Binding
	next, yes, no, back                     key.Binding
	help, quit, cancel                      key.Binding
}

// bindIf is Bind for a key that works, and is listed in the help, only if enabled.
func bindIf(enabled bool, label, does string, keys ...string) key.Binding {
	binding := Bind(label, does, keys...)
	binding.SetEnabled(enabled)
	return binding
}

// browsingKeys returns the keys that move, scroll or open something without leaving the screen.
func (b *body) browsingKeys() keymap {
	pane := b.screen.pane
	vertical := "scroll"
	if b.showsItems() {
		vertical = "move"
	}
	opens := pane.openLabel
	switch {
	case b.opened != nothingOpened:
		opens = "close"
	case b.onFold() && b.unfolded:
		opens = "fold"
	case b.onFold():
		opens = "unfold"
	}
	reveals := "show my values"
	if b.revealed {
		reveals = "hide my values"
	}
	scrolls := b.opened != nothingOpened || b.list.overflows()
	return keymap{
		up:       bindIf(scrolls || len(b.list.items) > 1, "↑/↓", vertical, "up", "k"),
		down:     bindIf(true, "", "", "down", "j"),
		pageUp:   bindIf(true, "pgup/pgdn", "page", "pgup", "b", "ctrl+u"),
		pageDown: bindIf(true, "", "", "pgdown", "f", "ctrl+d", " "),
		top:      bindIf(true, "g/G", "top/bottom", "home", "g"),
		bottom:   bindIf(true, "", "", "end", "G"),
		open:     bindIf(pane.caption != "" && len(b.list.items) > 0, "tab", opens, "tab", "right", "l", "left", "h"),
		showAll:  bindIf(pane.showAllLabel != "" && b.opened == nothingOpened, "e", pane.showAllLabel, "e"),
		reveal:   bindIf(pane.masked && (b.opened != nothingOpened || b.placement != hidden), "v", reveals, "v"),
	}
}

// ShortHelp implements help.KeyMap. The keys that matter most come first.
func (k keymap) ShortHelp() []key.Binding {
	if !k.next.Enabled() && !k.yes.Enabled() {
		return []key.Binding{k.back, k.cancel}
	}
	return []key.Binding{k.next, k.yes, k.no, k.complete, k.tick, k.tickAll, k.add, k.options, k.showAll, k.open, k.reveal, k.up, k.back}
}

// FullHelp implements help.KeyMap.
func (k keymap) FullHelp() [][]key.Binding {
	return [][]key.Binding{
		{k.next, k.yes, k.no, k.tick, k.tickAll, k.add, k.options, k.showAll, k.open, k.reveal, k.back},
		{k.up, k.pageUp, k.top, k.quit, k.cancel},
	}
}

// Bind makes a binding with its help text.
func Bind(label, does string, keys ...string) key.Binding {
	return key.NewBinding(key.WithKeys(keys...), key.WithHelp(label, does))
}

// KeyRow returns the row of help that lists keys. It drops keys from the end until the row fits in
// width, but always shows the first key and those in last.
func KeyRow(view help.Model, width int, keys []key.Binding, last ...key.Binding) string {
	view.ShortSeparator = " · "
	for n := len(keys); ; n-- {
		row := view.ShortHelpView(append(keys[:n:n], last...))
		if ansi.StringWidth(row) <= width || n == 1 {
			return row
		}
	}
}
