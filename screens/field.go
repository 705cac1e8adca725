package screens

import (
	"path/filepath"
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"agentrelay.invalid/relay/core/sys/printable"
)

// field is the input line in which the person types a folder's path. Tab completes it, as in a shell.
type field struct {
	textinput.Model
	theme      Theme
	complete   func(typed string) []string
	candidates []string // left by a Tab that could not decide
}

func newField(theme Theme, screen Screen) field {
	input := textinput.New()
	input.Prompt = theme.paint(span{accent, screen.AddLabel + ": "})
	input.PromptStyle = theme.styles[plain]
	input.Cursor.Style = theme.styles[plain]
	input.Cursor.SetMode(cursor.CursorStatic)
	if screen.Typed != "" {
		input.SetValue(screen.Typed)
		input.Focus()
	}
	return field{Model: input, theme: theme, complete: screen.Complete}
}

func (f *field) keys() keymap {
	return keymap{
		next:     bindIf(true, "enter", "add", "enter", "ctrl+j"),
		complete: bindIf(f.complete != nil, "tab", "complete", "tab"),
		back:     bindIf(true, "esc", "never mind", "esc"),
	}
}

func (f *field) update(msg tea.Msg) (cmd tea.Cmd) {
	pressed, isKey := msg.(tea.KeyMsg)
	if isKey {
		f.candidates = nil
	}
	switch keys := f.keys(); {
	case key.Matches(pressed, keys.complete):
		if f.candidates = f.complete(f.Value()); len(f.candidates) > 0 {
			f.SetValue(SharedPrefix(f.candidates))
			f.CursorEnd()
		}
	case key.Matches(pressed, keys.next, keys.back):
		f.Reset()
		f.Blur()
	default:
		f.Model, cmd = f.Update(msg)
	}
	return cmd
}

func (f *field) prompt(int) []string {
	if len(f.candidates) < 2 {
		return []string{f.View()}
	}
	var names []string
	for _, candidate := range f.candidates {
		names = append(names, printable.Line(filepath.Base(candidate))+"/")
	}
	return []string{f.View(), f.theme.paint(span{faint, strings.Join(names, gutter)})}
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
