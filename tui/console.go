package tui

import (
	"cmp"
	"context"
	"io"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/sys/unix"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/screens/console"
)

// consoleFPS is half of bubbletea's default. Its renderer wakes this often even when nothing has
// changed, and a console stays open all day. A typed letter still shows within 33 ms.
const consoleFPS = 30

// These sequences push the window's title onto the terminal's stack of titles, and pop it again.
// A terminal with no such stack falls back to its default title when it is given an empty one.
const (
	saveTitle    = "\x1b[22;2t"
	restoreTitle = "\x1b]2;\a\x1b[23;2t"
)

// Console shows the relay's traffic until the person quits or ctx ends. The conversation that it
// opens on is a name, a #channel, or two names with a space between; if empty, it is all traffic.
func (t Terminal) Console(ctx context.Context, conn *client.Client, conversation string) error {
	// A wrong name or a broken relay is an ordinary error, before the screen is taken over.
	first, second, _ := strings.Cut(conversation, " ")
	if err := conn.Log(ctx, client.LogQuery{With: first, Other: second, Before: 1}, func(api.LogPage) error { return nil }); err != nil {
		return err
	}
	open, closeConsole := context.WithCancel(ctx)
	defer closeConsole()
	window := &consoleWindow{Model: console.New(open, t.Host, conn, t.Out, conversation), out: t.Out, inTmux: t.Host.Getenv("TMUX") != ""}
	window.enter()
	defer window.leave()
	program := tea.NewProgram(window, tea.WithInput(t.In), tea.WithOutput(t.Out), tea.WithAltScreen(),
		tea.WithFPS(consoleFPS), tea.WithoutSignalHandler(), tea.WithFilter(window.filter))
	defer context.AfterFunc(ctx, program.Quit)()
	_, err := program.Run()
	return cmp.Or(ctx.Err(), err)
}

// consoleWindow adds to the console what bubbletea does not offer: a window title that is restored
// afterwards, the terminal's own notifications, and the bell.
type consoleWindow struct {
	*console.Model
	out     io.Writer
	inTmux  bool
	entered bool   // between enter and leave
	title   string // the last one that was set
}

// enter saves the title. It also turns off line wrapping: where the terminal draws a character
// wider than it was measured, a sender's text would otherwise spill into the next row.
func (w *consoleWindow) enter() {
	w.write(saveTitle + ansi.ResetModeAutoWrap)
	w.entered, w.title = true, ""
}

// leave undoes enter.
func (w *consoleWindow) leave() {
	if w.entered {
		w.write(ansi.SetModeAutoWrap + restoreTitle)
		w.entered = false
	}
}

// write cannot land inside a frame, since bubbletea draws a frame with one write and an os.File
// takes one write at a time. It fails only if the terminal has gone, and then SIGHUP ends the console.
func (w *consoleWindow) write(sequence string) { _, _ = io.WriteString(w.out, sequence) }

// filter sees each message before bubbletea acts on it.
func (w *consoleWindow) filter(_ tea.Model, msg tea.Msg) tea.Msg {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg: // some terminals report a size of zero
		return tea.WindowSizeMsg{Width: cmp.Or(msg.Width, 80), Height: cmp.Or(msg.Height, 24)}
	case tea.SuspendMsg:
		// With no shell above the console, as in a tmux window of its own, nothing could resume it.
		if session, _ := unix.Getsid(0); session == unix.Getpgrp() {
			return nil
		}
		w.leave()
	case tea.ResumeMsg:
		w.enter()
	}
	return msg
}

// View implements tea.Model. bubbletea does not erase a row that measures as wide as the window, which
// would leave old cells on screen where the terminal draws a character narrower than it was measured.
func (w *consoleWindow) View() string {
	return ansi.EraseEntireLine + strings.ReplaceAll(w.Model.View(), "\n", "\n"+ansi.EraseEntireLine)
}

// Update implements tea.Model. The console has escaped the title and the alert.
func (w *consoleWindow) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	_, cmd := w.Model.Update(msg)
	if !w.entered {
		return w, cmd
	}
	if title := w.WindowTitle(); title != w.title {
		w.title = title
		w.write(ansi.SetWindowTitle(title))
	}
	if text := w.TakeAlert(); text != "" {
		notification := ansi.Notify("relay: " + text)
		if w.inTmux {
			notification = ansi.TmuxPassthrough(notification)
		}
		w.write(notification + "\a")
	}
	return w, cmd
}
