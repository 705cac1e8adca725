package tui

import (
	"cmp"
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"agentrelay.invalid/relay/screens"
)

// fullScreenAsker is the asker that draws with bubbletea. The flow runs in its own goroutine, and
// sends the program one screen at a time.
type fullScreenAsker struct {
	program *tea.Program
	ended   chan struct{}
}

// question asks the program to show a screen, and carries the channel for the answer.
type question struct {
	screen screens.Screen
	answer chan screens.Answer
}

type (
	refresh       screens.Screen
	questionEnded struct{} // the flow has stopped waiting for an answer
)

func fullScreen(t Terminal, flow func(asker) error) error {
	model := &wizardModel{screen: screens.NewModel(screens.NewTheme(t.Out))}
	w := fullScreenAsker{ended: make(chan struct{})}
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

func (w fullScreenAsker) ask(ctx context.Context, screen screens.Screen, work task) screens.Answer {
	q := question{screen, make(chan screens.Answer, 1)}
	w.program.Send(q)
	defer w.program.Send(questionEnded{})

	var done chan struct{}
	if work != nil {
		working, stop := context.WithCancel(ctx)
		finished := make(chan struct{})
		go func() {
			defer close(finished)
			work(working, func(next screens.Screen) {
				next.Steps, next.Step = screen.Steps, screen.Step
				w.program.Send(refresh(next))
			})
		}()
		defer func() { stop(); <-finished }()
		if screen.Mode == screens.Wait {
			done = finished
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

// wizardModel is the bubbletea model behind a fullScreenAsker.
type wizardModel struct {
	screen  *screens.Model
	answer  chan screens.Answer // nil between screens
	pending []tea.KeyMsg        // pressed between screens, and meant for the next
}

func (r *wizardModel) Init() tea.Cmd { return nil }
func (r *wizardModel) View() string  { return r.screen.View() }

func (r *wizardModel) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case question:
		r.answer, cmd = msg.answer, r.screen.Show(msg.screen)
	case refresh:
		if r.answer != nil {
			r.screen.Refresh(screens.Screen(msg))
		}
	case questionEnded:
		r.answer = nil
	case tea.KeyMsg:
		r.pending = append(r.pending, splitKeyPresses(msg)...)
	default:
		_, cmd = r.screen.Update(msg)
	}
	for r.answer != nil && len(r.pending) > 0 {
		answer, keyCmd := r.screen.Update(r.pending[0])
		cmd = tea.Batch(cmd, keyCmd)
		if answer != nil {
			r.answer <- *answer
			r.answer = nil
		}
		r.pending = r.pending[1:]
	}
	return r, cmd
}

// splitKeyPresses undoes bubbletea's merging of quickly typed letters. Pasted text stays whole, so that
// a y in it is no consent.
func splitKeyPresses(msg tea.KeyMsg) []tea.KeyMsg {
	if msg.Type != tea.KeyRunes || msg.Paste {
		return []tea.KeyMsg{msg}
	}
	keys := make([]tea.KeyMsg, len(msg.Runes))
	for i, r := range msg.Runes {
		keys[i] = tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}, Alt: msg.Alt}
	}
	return keys
}
