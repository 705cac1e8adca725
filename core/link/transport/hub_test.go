package transport

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/testkit"
)

func TestAHubThatDoesNotStartGivesTheRealCause(t *testing.T) {
	afterKill := map[string]string{"darwin": "com.apple.quarantine", "linux": "free memory"}[runtime.GOOS]
	for name, c := range map[string]struct {
		program     string
		mode        os.FileMode
		cause, hint string
	}{
		"killed":              {"#!/bin/sh\nkill -KILL $$", 0o755, "the system killed it", afterKill},
		"crashed":             {"#!/bin/sh\nkill -ILL $$", 0o755, "illegal instruction", "--version"},
		"out of memory":       {"#!/bin/sh\necho 'fatal error: out of memory' >&2; exit 2", 0o755, "out of memory", "--version"},
		"not executable":      {"#!/bin/sh\n", 0o644, "permission denied", "chmod +x"},
		"for another machine": {"\x00not a program", 0o755, "exec format error", "for this machine"},
		"no room":             {"#!/bin/sh\necho 'no space left on device' >&2; exit 1", 0o755, "no space left", "disk has room"},
	} {
		t.Run(name, func(t *testing.T) {
			program := filepath.Join(t.TempDir(), link.HubName)
			testkit.Must(t, os.WriteFile(program, []byte(c.program), c.mode))
			_, err := (&Hub{Dir: t.TempDir()}).Connect(link.Config{Via: &link.Via{Hub: program}})
			failure := problem.From(err)
			if failure.Code != CodeHub || !strings.Contains(failure.Error(), c.cause) || !strings.Contains(failure.Hint, c.hint) {
				t.Errorf("got %v; %s", failure, failure.Hint)
			}
			if HubCannotWrite(err) != (name == "no room") {
				t.Errorf("it blames the disk: %t", HubCannotWrite(err))
			}
		})
	}
}

func TestOnMacOSAKillPointsToTheQuarantine(t *testing.T) {
	got := hubHint(link.Config{Via: &link.Via{Hub: "/my bin/relay-hub"}}, errKilled, "darwin")
	if !strings.Contains(got, "`xattr -d com.apple.quarantine '/my bin/relay-hub'`") {
		t.Errorf("got %s", got)
	}
}
