package screens

import (
	"path/filepath"
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"agentrelay.invalid/relay/core"
)

// field takes a path, and completes it as a shell does.
type field struct {
	textinput.Model
	candidates []string // left by a Tab that could not decide
}

func newField(theme Theme) field {
	input := textinput.New()
	input.Prompt = ""
	input.Cursor.Style = theme.styles[plain]
	input.Cursor.SetMode(cursor.CursorStatic)
	return field{Model: input}
}

func (f *field) open(text string) tea.Cmd {
	f.SetValue(text)
	f.CursorEnd()
	return f.Focus()
}

func (f *field) close() {
	f.Reset()
	f.Blur()
	f.candidates = nil
}

func (f *field) update(msg tea.Msg) (cmd tea.Cmd) {
	if _, pressed := msg.(tea.KeyMsg); pressed {
		f.candidates = nil
	}
	f.Model, cmd = f.Update(msg)
	return cmd
}

// complete extends the text as far as all the candidates agree.
func (f *field) complete(candidates []string) {
	f.candidates = nil
	if len(candidates) == 0 {
		return
	}
	shared := []rune(candidates[0])
	for _, candidate := range candidates {
		for !strings.HasPrefix(candidate, string(shared)) {
			shared = shared[:len(shared)-1]
		}
	}
	f.SetValue(string(shared))
	f.CursorEnd()
	if len(candidates) > 1 {
		f.candidates = candidates
	}
}

func (f *field) rows(theme Theme, label string) []string {
	rows := []string{theme.paint(span{accent, label + ": "}) + f.View()}
	if len(f.candidates) == 0 {
		return rows
	}
	var names []string
	for _, candidate := range f.candidates {
		names = append(names, core.Printable(filepath.Base(candidate))+"/")
	}
	return append(rows, theme.paint(span{faint, strings.Join(names, gutter)}))
}
