package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
)

const (
	enter = "\r"
	esc   = "\x1b"
	ctrlC = "\x03"
	down  = "\x1b[B"

	backspace = "\x7f"
)

// session is the program in a terminal that answers no query.
type session struct {
	*machine
	cmd      *exec.Cmd
	terminal *os.File
	drained  chan struct{}

	mu     sync.Mutex
	output []byte
	seen   int // how much of it earlier waits have used
}

func (m *machine) open(rows, columns uint16, args ...string) *session {
	return m.inTerminal(rows, columns, m.command(args...))
}

func (m *machine) inTerminal(rows, columns uint16, cmd *exec.Cmd) *session {
	s := &session{machine: m, cmd: cmd, drained: make(chan struct{})}
	var err error
	s.terminal, err = pty.StartWithSize(s.cmd, &pty.Winsize{Rows: rows, Cols: columns})
	m.check(err)
	m.t.Cleanup(func() { _ = s.cmd.Process.Kill(); _ = s.terminal.Close() })
	go func() { _, _ = io.Copy(s, s.terminal); close(s.drained) }()
	return s
}

func (s *session) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.output = append(s.output, data...)
	return len(data), nil
}

// press types keys, waits for each text to be drawn, and returns all that was drawn meanwhile.
func (s *session) press(keys string, texts ...string) string {
	s.t.Helper()
	_, err := s.terminal.WriteString(keys)
	s.check(err)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		s.mu.Lock()
		drawn, end := ansi.Strip(string(s.output[s.seen:])), len(s.output)
		s.mu.Unlock()
		missing := ""
		for _, text := range texts {
			if !strings.Contains(drawn, text) {
				missing = text
			}
		}
		if missing == "" {
			s.seen = end
			return drawn
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("after %q, %q never appeared in:\n%s", keys, missing, drawn)
		}
	}
}

// end types keys, and requires the program to exit with a status.
func (s *session) end(keys string, want int) {
	s.t.Helper()
	s.press(keys)
	watchdog := time.AfterFunc(time.Minute, func() { _ = s.cmd.Process.Kill() })
	defer watchdog.Stop()
	_ = s.cmd.Wait()
	<-s.drained
	if got := s.cmd.ProcessState.ExitCode(); got != want {
		s.t.Fatalf("exit status %d, want %d:\n%s", got, want, ansi.Strip(string(s.output)))
	}
}

func TestWizardWritesWhatItPreviewedAndUninstalls(t *testing.T) {
	m := newMachine(t)
	found := m.tree()
	s := m.open(200, 400, "init") // large enough to read the diff in one piece
	s.press("", "Which agents", "[x] Claude Code")
	s.press(enter, "Read a message", "runs", "asks")
	preview := s.press(enter, "Every file", "bookkeeping", "? keys")
	s.press("v", "hide my values")
	diff := s.press("\t", "tab close")
	s.press(esc, "Every file")
	preview += s.press("G\t", "create  ~/.agent-relay-setup/run/")
	s.press(enter, "Make these changes?", "relay approve")
	s.press(enter, "Enter alone does not")
	s.press("\x1b[200~y\x1b[201~?", "ctrl+c") // a pasted y is no consent either
	m.wantTree(found)
	s.press("y", "could not be")

	hunk := regexp.MustCompile(`(?s)@@[ \r]*\n(.*?)\\ No newline`).FindStringSubmatch(diff)[1]
	previewed := regexp.MustCompile(`(?m)^ (-.*\n|\+)`).ReplaceAllString(hunk, "")
	written := strings.Replace(m.read(m.settings), "s3cret", "(hidden)", 1)
	if strings.Join(strings.Fields(previewed), " ") != strings.Join(strings.Fields(written), " ") {
		t.Errorf("previewed:\n%s\nwritten:\n%s", previewed, written)
	}
	for _, line := range strings.Split(m.tree(), "\n") {
		if path, _, _ := strings.Cut(line, " "); !strings.Contains(found, path+" ") && !strings.Contains(preview, "create  ~"+path) {
			t.Errorf("%s was not in the preview", path)
		}
	}
	s.press(enter, "one model turn", "No session yet")
	s.press(enter, "relay is set up, but not shown to work")
	s.end(enter, 0)

	s = m.open(24, 80, "init")
	s.press("", "all is well", "Update or repair")
	s.press(down+down+enter, "restored exactly")
	s.press(enter, "Make these changes?")
	s.press("y", "relay is uninstalled")
	s.end(enter, 0)
	m.wantTree(found)
}

func TestWizardGoesBackAndKeepsTheAnswers(t *testing.T) {
	m := newMachine(t)
	extra := filepath.Join(m.home, "extra", "settings.json")
	m.write(extra, "{}")
	s := m.open(24, 80, "init")
	s.press("", "Which agents")
	s.press("a~/nope"+enter, "no such folder")
	s.press(strings.Repeat(backspace, len("nope"))+"ex\t", "~/extra/")
	s.press(enter, "❯ [x] Claude Code  ~/extra")
	s.press(enter+enter+enter, "Make these changes?")
	s.press(esc, "Every file")
	s.press(esc, "What sessions will do")
	s.press(esc, "[x] Claude Code  ~/extra")
	s.press(" o", "Which of these")
	s.press(" ", "[x] Direct delivery")
	s.press(esc, "[x] Claude Code  ~/extra")
	s.press(enter+enter+enter+"y", "could not be")
	s.end("q", 0)
	if got := m.read(extra); m.read(m.settings) != handFormatted || !strings.Contains(got, "relay read") || !strings.Contains(got, "crossSession") {
		t.Errorf("the ticks were not followed:\n%s", got)
	}
}

func TestCancellingOnAnyScreenWritesNothing(t *testing.T) {
	m := newMachine(t)
	found := m.tree()
	for _, keys := range []string{esc, ctrlC, enter + ctrlC, "oq", enter + enter + "q", enter + enter + enter + ctrlC, enter + enter + enter + "n"} {
		s := m.open(24, 80, "init")
		s.press("", "Which agents")
		s.end(keys, exitCancelled)
		m.wantTree(found)
	}
}

func TestAFileChangedAfterThePreviewIsAskedAboutAgain(t *testing.T) {
	m := newMachine(t)
	s := m.open(40, 120, "init")
	s.press("", "Which agents")
	s.press(enter+enter+enter, "Make these changes?")
	m.write(m.settings, "{\n  \"model\": \"changed meanwhile\"\n}\n")
	changed := m.tree()
	s.press("yy", "A file changed after the preview", "model")
	m.wantTree(changed)
	s.press(enter+"y", "could not be")
	s.end("q", 0)
	m.run(0, m.command("uninstall", "--yes"))
	m.wantTree(changed)
}

func TestWizardWarnsBeforeConsentAndRepairsFromTheMenu(t *testing.T) {
	m := newMachine(t)
	const defeated = `{"disableAllHooks": true}`
	m.write(m.settings, defeated)
	m.run(0, m.command("init", "--yes"))
	m.write(m.settings, defeated)
	s := m.open(40, 120, "init")
	s.press("", "needs attention", "hook is gone", "disableAllHooks")
	s.press(enter+enter+enter, "Make these changes?", "disableAllHooks")
	s.press(esc, "Every file")
	s.press(enter+"y", "could not be")
	s.end("q", 0)
	if !strings.Contains(m.read(m.settings), "claude-session-hook") {
		t.Errorf("not repaired:\n%s", m.read(m.settings))
	}
}

// A program that asks a silent terminal anything waits for the answer, so none may be asked.
func TestNothingQueriesTheTerminal(t *testing.T) {
	m := newMachine(t)
	version := m.open(24, 80, "--version")
	version.end("", 0)
	wizard := m.open(24, 80, "init")
	wizard.press("", "Which agents")
	wizard.end(ctrlC, exitCancelled)
	for _, s := range []*session{version, wizard} {
		if output := string(s.output); strings.Contains(output, "\x1b]11;?") || strings.Contains(output, "\x1b[6n") {
			t.Errorf("%q queried the terminal: %q", s.cmd.Args[1:], output)
		}
	}
}

func TestColourFollowsTheEnvironment(t *testing.T) {
	colour := regexp.MustCompile(`\x1b\[[0-9;]*3[0-7]m`)
	for variable, want := range map[string]bool{"LANG=C": true, "NO_COLOR=1": false, "TERM=dumb": false} {
		m := newMachine(t)
		m.env = append(m.env, variable)
		s := m.open(24, 80, "init")
		s.press("", "Which agents", map[bool]string{true: "Press Enter to go on", false: "enter continue"}[variable == "TERM=dumb"])
		s.end(ctrlC, exitCancelled)
		if colour.Match(s.output) != want {
			t.Errorf("with %s: %q", variable, s.output)
		}
	}
}
