package screens

import (
	"cmp"

	"github.com/charmbracelet/bubbles/key"
)

// keymap holds the keys that work at one moment, each with its help text.
type keymap struct {
	up, down, pageUp, pageDown, top, bottom key.Binding
	tick, tickAll, add, complete            key.Binding
	open, every, reveal                     key.Binding
	next, yes, no, back                     key.Binding
	help, quit, cancel                      key.Binding
}

func bind(enabled bool, label, does string, keys ...string) key.Binding {
	binding := key.NewBinding(key.WithKeys(keys...), key.WithHelp(label, does))
	binding.SetEnabled(enabled)
	return binding
}

func (m *Model) keys() keymap {
	cancel := bind(true, "ctrl+c", "cancel", "ctrl+c")
	switch screen := m.screen; {
	case m.field.Focused():
		return keymap{
			next:     bind(true, "enter", "add", "enter", "ctrl+j"),
			complete: bind(screen.Complete != nil, "tab", "complete", "tab"),
			back:     bind(true, "esc", "never mind", "esc"),
			cancel:   cancel,
		}
	case screen.Mode == Wait:
		return keymap{back: bind(screen.Onward != "", "esc", screen.Onward, "esc"), cancel: cancel}
	}
	keys := m.browsingKeys()
	keys.next = bind(m.screen.Mode != Consent, "enter", cmp.Or(m.screen.Onward, "continue"), "enter", "ctrl+j")
	keys.yes = bind(m.screen.Mode == Consent, "y", "yes", "y", "Y")
	keys.no = bind(m.screen.Mode == Consent, "n", "no", "n", "N")
	keys.back = bind(!m.screen.noWayBack || m.sheet != noSheet, "esc", "back", "esc")
	keys.help = bind(true, "?", "keys", "?")
	keys.quit = bind(true, "q", "quit", "q")
	keys.cancel = cancel
	return keys
}

// browsingKeys are those that stay on the screen.
func (m *Model) browsingKeys() keymap {
	pane := m.screen.pane
	listing := m.sheet == noSheet && len(m.list.items) > 0
	ticking := listing && m.list.ticks
	vertical := "scroll"
	if listing {
		vertical = "move"
	}
	opens := pane.opens
	switch {
	case m.sheet != noSheet:
		opens = "close"
	case m.onFold() && m.unfolded:
		opens = "fold"
	case m.onFold():
		opens = "unfold"
	}
	reveals := "show my values"
	if m.revealed {
		reveals = "hide my values"
	}
	scrolls := m.sheet != noSheet || m.list.overflows()
	return keymap{
		up:       bind(scrolls || len(m.list.items) > 1, "↑/↓", vertical, "up", "k"),
		down:     bind(true, "", "", "down", "j"),
		pageUp:   bind(true, "pgup/pgdn", "page", "pgup", "b", "ctrl+u"),
		pageDown: bind(true, "", "", "pgdown", "f", "ctrl+d", " "),
		top:      bind(true, "g/G", "top/bottom", "home", "g"),
		bottom:   bind(true, "", "", "end", "G"),
		tick:     bind(ticking, "space", "tick", " ", "x"),
		tickAll:  bind(ticking && pane.caption != "", "a", "tick all", "a"),
		add:      bind(m.screen.AddLabel != "", "a", "add a folder", "a"),
		open:     bind(pane.caption != "" && len(m.list.items) > 0, "tab", opens, "tab", "right", "l", "left", "h"),
		every:    bind(pane.every != "" && m.sheet == noSheet, "e", pane.every, "e"),
		reveal:   bind(pane.masked && (m.sheet != noSheet || m.placement != away), "v", reveals, "v"),
	}
}

// ShortHelp implements help.KeyMap. The keys that matter most come first.
func (k keymap) ShortHelp() []key.Binding {
	if !k.next.Enabled() && !k.yes.Enabled() {
		return []key.Binding{k.back, k.cancel}
	}
	return []key.Binding{k.next, k.yes, k.no, k.complete, k.tick, k.tickAll, k.add, k.every, k.open, k.reveal, k.up, k.back}
}

// FullHelp implements help.KeyMap.
func (k keymap) FullHelp() [][]key.Binding {
	return [][]key.Binding{
		{k.next, k.yes, k.no, k.tick, k.tickAll, k.add, k.every, k.open, k.reveal, k.back},
		{k.up, k.pageUp, k.top, k.quit, k.cancel},
	}
}
