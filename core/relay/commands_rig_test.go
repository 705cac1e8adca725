package relay_test

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"

	"agentrelay.invalid/relay/core/testkit"
)

// commandLine is the real program, run by a person in a rig's home.
type commandLine struct {
	*rig
	program string
}

func (c commandLine) command(args ...string) *exec.Cmd {
	cmd := exec.Command(c.program, args...)
	cmd.Env = append([]string{"TERM=xterm-256color", "PATH=/usr/bin:/bin", "RELAY=" + c.program}, c.host.Env...)
	return cmd
}

// script runs the program as $RELAY.
func (c commandLine) script(text string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", text)
	cmd.Env = c.command().Env
	return cmd
}

// launched is a command that has been started.
type launched struct {
	*rig
	cmd            *exec.Cmd
	stdout, stderr recording
}

func (c commandLine) launch(cmd *exec.Cmd) *launched {
	c.Helper()
	l := &launched{rig: c.rig, cmd: cmd}
	if cmd.Stdout == nil {
		cmd.Stdout = &l.stdout
	}
	cmd.Stderr = &l.stderr
	testkit.Must(c, cmd.Start())
	c.Cleanup(func() { _ = cmd.Process.Kill() })
	return l
}

// exits requires an exit status, and returns the standard output.
func (l *launched) exits(want int) string {
	l.Helper()
	defer time.AfterFunc(2*patience, func() { _ = l.cmd.Process.Kill() }).Stop()
	if err := l.cmd.Wait(); l.cmd.ProcessState.ExitCode() != want {
		l.Fatalf("%q: %v, want exit status %d\n%.2000s%s", l.cmd.Args[1:], err, want, l.stdout.String(), l.stderr.String())
	}
	return l.stdout.String()
}

func (c commandLine) prints(args ...string) string {
	c.Helper()
	return c.launch(c.command(args...)).exits(0)
}

// recording is output that can be read while it is written.
type recording struct {
	mu   sync.Mutex
	text strings.Builder
}

func (r *recording) Write(data []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.text.Write(data)
}

func (r *recording) String() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.text.String()
}

// window is a command in a terminal of its own.
type window struct {
	*launched
	terminal *os.File
	seen     int // how much of the output earlier waits have used up
}

func (c commandLine) inWindow(cmd *exec.Cmd, columns, rows uint16) *window {
	c.Helper()
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: columns, Rows: rows})
	testkit.Must(c, err)
	w := &window{launched: &launched{rig: c.rig, cmd: cmd}, terminal: terminal}
	go io.Copy(&w.stdout, terminal) //nolint:errcheck // it ends with an error when the program does
	c.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = terminal.Close()
	})
	return w
}

// draws waits for output that holds each of wants, and has come since the last wait.
func (w *window) draws(wants ...string) {
	w.Helper()
	for start := time.Now(); ; time.Sleep(time.Millisecond) {
		output := w.stdout.String()
		fresh := ansi.Strip(output[w.seen:])
		if !slices.ContainsFunc(wants, func(want string) bool { return !strings.Contains(fresh, want) }) {
			w.seen = len(output)
			return
		}
		if time.Since(start) > patience {
			w.Fatalf("no %q in:\n%s", wants, fresh)
		}
	}
}

func (w *window) press(keys string) {
	_, err := w.terminal.WriteString(keys)
	testkit.Must(w, err)
}
