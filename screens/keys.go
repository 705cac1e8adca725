package screens

import (
	"cmp"

	"github.com/charmbracelet/bubbles/key"
)

// keymap holds the keys that work on one screen, each with its help text.
type keymap struct {
	up, down, pageUp, pageDown, top, bottom key.Binding
	tick, add, next, yes, no, back          key.Binding
	help, quit, cancel                      key.Binding
}

func keysFor(screen Screen, typing bool) keymap {
	bind := func(enabled bool, label, does string, keys ...string) key.Binding {
		binding := key.NewBinding(key.WithKeys(keys...), key.WithHelp(label, does))
		binding.SetEnabled(enabled)
		return binding
	}
	mode, free := screen.Mode, !typing
	vertical, onward := "scroll", cmp.Or(screen.Onward, "continue")
	if len(screen.Items) > 0 {
		vertical = "move"
	}
	if typing {
		onward = "add"
	}
	return keymap{
		up:       bind(free, "↑/↓", vertical, "up", "k"),
		down:     bind(free, "", "", "down", "j"),
		pageUp:   bind(free, "pgup/pgdn", "page", "pgup", "b", "ctrl+u"),
		pageDown: bind(free, "", "", "pgdown", "f", "ctrl+d", " "),
		top:      bind(free, "g/G", "top/bottom", "home", "g"),
		bottom:   bind(free, "", "", "end", "G"),
		tick:     bind(free && mode == Tick && len(screen.Items) > 0, "space", "tick", " ", "x"),
		add:      bind(free && screen.AddLabel != "", "a", "add folder", "a"),
		next:     bind(mode != Consent && mode != Wait, "enter", onward, "enter", "ctrl+j"),
		yes:      bind(mode == Consent, "y", "yes", "y", "Y"),
		no:       bind(mode == Consent, "n", "no", "n", "N"),
		back:     bind(mode != Wait, "esc", "back", "esc"),
		help:     bind(free, "?", "keys", "?"),
		quit:     bind(free && mode != Wait, "q", "quit", "q"),
		cancel:   bind(true, "ctrl+c", "cancel", "ctrl+c"),
	}
}

// ShortHelp implements help.KeyMap.
func (k keymap) ShortHelp() []key.Binding {
	if !k.back.Enabled() {
		return []key.Binding{k.cancel}
	}
	return []key.Binding{k.next, k.yes, k.no, k.tick, k.add, k.up, k.back, k.help}
}

// FullHelp implements help.KeyMap.
func (k keymap) FullHelp() [][]key.Binding {
	return [][]key.Binding{{k.next, k.yes, k.no, k.tick, k.add}, {k.up, k.pageUp, k.top}, {k.back, k.quit, k.cancel}, {k.help}}
}
