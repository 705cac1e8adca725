package main

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestTheConsoleGivesTheTerminalBackWhenSuspendedAndOnExit(t *testing.T) {
	const ctrlZ = "\x1a"
	m := newMachine(t)
	m.run(0, m.command("init", "--yes"))
	shell := exec.Command("/bin/sh", "-c", `set -m; "$0" console; echo back in the shell; read line; fg`, program)
	shell.Env, shell.Dir = m.env, m.home
	s := m.inTerminal(0, 0, shell) // a terminal that reports no size counts as 80x24
	s.press("", "Nothing has been said yet")
	s.press(ctrlZ, "back in the shell")
	s.press(enter, "Nothing has been said yet")
	s.end(ctrlC, 0)

	names := map[string]string{
		"\x1b[22;2t": "save-title", "\x1b]2;relay\a": "title", "\x1b[23;2t": "restore-title",
		"\x1b[?7l": "no-wrap", "\x1b[?7h": "wrap", "back in the shell": "shell",
	}
	var patterns, got []string
	for sequence := range names {
		patterns = append(patterns, regexp.QuoteMeta(sequence))
	}
	for _, sequence := range regexp.MustCompile(strings.Join(patterns, "|")).FindAllString(string(s.output), -1) {
		got = append(got, names[sequence])
	}
	const visit = "save-title no-wrap title wrap restore-title"
	if got, want := strings.Join(got, " "), visit+" shell "+visit; got != want {
		t.Errorf("the terminal was sent %q, want %q", got, want)
	}
}
