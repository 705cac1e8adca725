package screens

import (
	"strings"

	"github.com/charmbracelet/bubbles/help"
	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/x/ansi"
)

// This file holds what the wizard and the console draw alike.

// Bind makes a binding with its help text.
func Bind(label, does string, keys ...string) key.Binding {
	return key.NewBinding(key.WithKeys(keys...), key.WithHelp(label, does))
}

// KeyRow lists as many of the keys as fit in a width, the first of them always, and then the last ones.
func KeyRow(view help.Model, width int, keys []key.Binding, last ...key.Binding) string {
	view.ShortSeparator = " · "
	for n := len(keys); ; n-- {
		row := view.ShortHelpView(append(keys[:n:n], last...))
		if ansi.StringWidth(row) <= width || n == 1 {
			return row
		}
	}
}

// SharedPrefix returns what all of one or more texts start with.
func SharedPrefix(texts []string) string {
	shared := []rune(texts[0])
	for _, text := range texts {
		for !strings.HasPrefix(text, string(shared)) {
			shared = shared[:len(shared)-1]
		}
	}
	return string(shared)
}
