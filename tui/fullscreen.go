package tui

import (
	"cmp"
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"agentrelay.invalid/relay/screens"
)

// wizard is the asker of the bubbletea program. The flow runs beside the program, and hands it
// one screen at a time.
type wizard struct {
	program *tea.Program
	ended   chan struct{}
}

// question is a screen, with the way back to the flow.
type question struct {
	screen screens.Screen
	answer chan screens.Answer
}

type (
	refresh   screens.Screen
	withdrawn struct{} // the flow has stopped waiting for an answer
)

func fullScreen(t Terminal, flow func(asker) error) error {
	model := &root{screen: screens.NewModel(screens.NewTheme(t.Out))}
	w := wizard{ended: make(chan struct{})}
	// Signals reach the flow through its context, so that an apply can roll back first.
	w.program = tea.NewProgram(model, tea.WithInput(t.In), tea.WithOutput(t.Out), tea.WithAltScreen(), tea.WithoutSignalHandler())
	flowErr := make(chan error)
	go func() {
		err := flow(w)
		w.program.Quit()
		flowErr <- err
	}()
	_, err := w.program.Run()
	close(w.ended)
	return cmp.Or(err, <-flowErr)
}

func (w wizard) ask(ctx context.Context, screen screens.Screen, feed feed) screens.Answer {
	q := question{screen, make(chan screens.Answer, 1)}
	w.program.Send(q)
	defer w.program.Send(withdrawn{})

	var done chan struct{}
	if feed != nil {
		feeding, stop := context.WithCancel(ctx)
		fed := make(chan struct{})
		go func() {
			defer close(fed)
			feed(feeding, func(screen screens.Screen) { w.program.Send(refresh(screen)) })
		}()
		defer func() { stop(); <-fed }()
		if screen.Mode == screens.Wait {
			done = fed
		}
	}
	select {
	case answer := <-q.answer:
		return answer
	case <-done:
		return screens.Answer{Move: screens.Next}
	case <-ctx.Done():
	case <-w.ended:
	}
	return screens.Answer{Move: screens.Cancel}
}

// root is the program's model.
type root struct {
	screen  *screens.Model
	answer  chan screens.Answer // nil between screens
	pending []tea.KeyMsg        // pressed between screens, and meant for the next
}

func (f *root) Init() tea.Cmd { return nil }
func (f *root) View() string  { return f.screen.View() }

func (f *root) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case question:
		f.answer, cmd = msg.answer, f.screen.Show(msg.screen)
	case refresh:
		if f.answer != nil {
			f.screen.Refresh(screens.Screen(msg))
		}
	case withdrawn:
		f.answer = nil
	case tea.KeyMsg:
		f.pending = append(f.pending, presses(msg)...)
	default:
		_, cmd = f.screen.Update(msg)
	}
	for f.answer != nil && len(f.pending) > 0 {
		answer, keyCmd := f.screen.Update(f.pending[0])
		cmd = tea.Batch(cmd, keyCmd)
		if answer != nil {
			f.answer <- *answer
			f.answer = nil
		}
		f.pending = f.pending[1:]
	}
	return f, cmd
}

// presses undoes bubbletea's merging of quickly typed letters. Pasted text stays whole, so that
// a y in it is no consent.
func presses(msg tea.KeyMsg) []tea.KeyMsg {
	if msg.Type != tea.KeyRunes || msg.Paste {
		return []tea.KeyMsg{msg}
	}
	keys := make([]tea.KeyMsg, len(msg.Runes))
	for i, r := range msg.Runes {
		keys[i] = tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}, Alt: msg.Alt}
	}
	return keys
}
