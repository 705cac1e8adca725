package console

import (
	"github.com/charmbracelet/bubbles/help"
	"github.com/charmbracelet/bubbles/key"
)

type keyMap struct {
	send, newline, next, previous, line, page, back, expand, clear, suspend, help, quit key.Binding
}

var keys = keyMap{
	send:     bind("enter", "send", "enter"),
	newline:  bind("ctrl+j", "new line", "ctrl+j", "alt+enter"),
	next:     bind("tab", "next conversation", "tab", "ctrl+n"),
	previous: bind("shift+tab", "previous conversation", "shift+tab", "ctrl+p"),
	line:     bind("↑↓", "scroll", "up", "down"),
	page:     bind("pgup pgdn", "scroll a page", "pgup", "pgdown"),
	back:     bind("esc", "newest message, then all traffic", "esc"),
	expand:   bind("ctrl+o", "unfold or fold long messages", "ctrl+o"),
	clear:    bind("ctrl+c", "clear", "ctrl+c"),
	suspend:  bind("ctrl+z", "suspend", "ctrl+z"),
	help:     bind("?", "help", "?", "f1"),
	quit:     bind("ctrl+c", "quit", "ctrl+c", "ctrl+d"),
}

func bind(label, meaning string, names ...string) key.Binding {
	return key.NewBinding(key.WithKeys(names...), key.WithHelp(label, meaning))
}

// brief lists the keys for the last row, the most needed first.
func (k keyMap) brief(writing bool) []key.Binding {
	if writing {
		return []key.Binding{k.send, k.newline, k.clear}
	}
	return []key.Binding{k.help, k.quit, k.next, k.line}
}

func (k keyMap) all() []key.Binding {
	return []key.Binding{k.next, k.previous, k.send, k.newline, k.line, k.page, k.back, k.expand, k.suspend, k.quit}
}

func newHelp(s styles) help.Model {
	model := help.New()
	model.ShortSeparator = " · "
	model.Styles = help.Styles{
		Ellipsis: s.faint,
		ShortKey: s.plain, ShortDesc: s.faint, ShortSeparator: s.faint,
		FullKey: s.you, FullDesc: s.plain, FullSeparator: s.faint,
	}
	return model
}
