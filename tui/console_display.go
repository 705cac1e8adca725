package tui

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
	"golang.org/x/sys/unix"
)

const (
	// A terminal that keeps no stack of titles falls back to its own when given an empty one.
	saveTitle    = "\x1b[22;2t"
	restoreTitle = "\x1b]2;\a\x1b[23;2t"

	enterScreen = saveTitle + ansi.SetModeAltScreenSaveCursor + ansi.HideCursor + ansi.SetModeBracketedPaste + ansi.ResetModeAutoWrap
	leaveScreen = ansi.SetModeAutoWrap + ansi.ResetModeBracketedPaste + ansi.ShowCursor + ansi.ResetModeAltScreenSaveCursor + restoreTitle
)

// alerter is a model that changes in place, and calls for the person. Its lines must be printable.
type alerter interface {
	tea.Model
	WindowTitle() string
	TakeAlert() string
}

// quietDisplay draws a model when it changes. It stands in for bubbletea's renderer, whose
// timer would wake an idle console many times a second, all day.
type quietDisplay struct {
	model   alerter
	in, out *os.File
	saved   *term.State // the terminal's own settings, while it is taken over
	rows    []string    // on screen
	title   string
	inTmux  bool
}

// runQuietly shows a model full screen until it quits or ctx ends.
func runQuietly(ctx context.Context, t Terminal, model alerter) error {
	in, inIsFile := t.In.(*os.File)
	out, outIsFile := t.Out.(*os.File)
	if !inIsFile || !outIsFile {
		return errors.New("the console needs a terminal")
	}
	d := &quietDisplay{model: model, in: in, out: out, inTmux: t.Host.Getenv("TMUX") != ""}
	if err := d.enter(); err != nil {
		return err
	}
	defer d.leave()

	program := tea.NewProgram(d, tea.WithInput(in), tea.WithOutput(out), tea.WithoutRenderer(), tea.WithoutSignalHandler(), tea.WithFilter(d.leaveToSuspend))
	defer context.AfterFunc(ctx, program.Quit)()
	resizes := make(chan os.Signal, 1)
	signal.Notify(resizes, syscall.SIGWINCH)
	defer close(resizes)
	defer signal.Stop(resizes)
	go func() {
		for range resizes {
			program.Send(d.size())
		}
	}()
	_, err := program.Run()
	return err
}

func (d *quietDisplay) enter() (err error) {
	if d.saved, err = term.MakeRaw(d.in.Fd()); err != nil {
		return err
	}
	_, err = io.WriteString(d.out, enterScreen)
	return err
}

// leave cannot fail but on a terminal that has gone.
func (d *quietDisplay) leave() {
	if d.saved != nil {
		_, _ = io.WriteString(d.out, leaveScreen)
		_ = term.Restore(d.in.Fd(), d.saved)
		d.saved = nil
		d.title = ""
	}
}

func (d *quietDisplay) leaveToSuspend(_ tea.Model, msg tea.Msg) tea.Msg {
	if _, suspending := msg.(tea.SuspendMsg); !suspending {
		return msg
	}
	// With no shell above it, as in a tmux window of its own, nothing could resume it.
	if session, _ := unix.Getsid(0); session == unix.Getpgrp() {
		return nil
	}
	d.leave()
	return msg
}

// size assumes the classic size for a terminal that reports none.
func (d *quietDisplay) size() tea.Msg {
	width, height, _ := term.GetSize(d.out.Fd())
	return tea.WindowSizeMsg{Width: cmp.Or(width, 80), Height: cmp.Or(height, 24)}
}

func (d *quietDisplay) Init() tea.Cmd { return tea.Batch(d.size, d.model.Init()) }

func (d *quietDisplay) View() string { return "" }

func (d *quietDisplay) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg.(type) {
	case tea.ResumeMsg:
		if d.enter() != nil {
			return d, tea.Quit
		}
		return d, d.size
	case tea.WindowSizeMsg:
		d.rows = nil
	}
	_, cmd := d.model.Update(msg)
	if d.saved != nil {
		d.draw(strings.Split(d.model.View(), "\n"))
		d.alert()
	}
	return d, cmd
}

// alert sets the title, and rings with the terminal's own notification if the model has cause.
func (d *quietDisplay) alert() {
	if title := d.model.WindowTitle(); title != d.title {
		d.title = title
		_, _ = io.WriteString(d.out, ansi.SetWindowTitle(title))
	}
	if text := d.model.TakeAlert(); text != "" {
		notification := ansi.Notify("relay: " + text)
		if d.inTmux {
			notification = ansi.TmuxPassthrough(notification)
		}
		_, _ = io.WriteString(d.out, notification+"\a")
	}
}

// draw writes the rows that differ, in one piece.
func (d *quietDisplay) draw(rows []string) {
	var changes strings.Builder
	if len(rows) != len(d.rows) {
		changes.WriteString(ansi.EraseEntireScreen)
		d.rows = make([]string, len(rows))
	}
	for i, row := range rows {
		if row != d.rows[i] {
			changes.WriteString(ansi.CursorPosition(1, i+1) + ansi.EraseEntireLine + row)
		}
	}
	d.rows = rows
	if changes.Len() > 0 {
		// A terminal that has gone sends SIGHUP, which ends the console.
		_, _ = io.WriteString(d.out, ansi.SetModeSynchronizedOutput+changes.String()+ansi.ResetModeSynchronizedOutput)
	}
}
