//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/verify/model"
)

func TestHomesShareOneLinkedSettingsFile(t *testing.T) {
	forEachClaude(t, func(t *testing.T, program string) {
		first, second, stranger := newOffice(t), newOffice(t), newOffice(t)
		shared := filepath.Join(first.root, "dotfiles", "settings.json")
		testkit.Write(t, shared, "{\n  \"includeCoAuthoredBy\": false\n}\n")
		for _, o := range []*office{first, second, stranger} {
			must(t, os.Mkdir(filepath.Join(o.home, ".claude"), 0o700))
			must(t, os.Symlink(shared, filepath.Join(o.home, ".claude", "settings.json")))
		}

		first.mustRelay("init", "--yes", "--tools", "claude")
		written := testkit.Read(t, shared)
		second.mustRelay("init", "--yes", "--tools", "claude")
		if now := testkit.Read(t, shared); now != written || strings.Contains(now, first.root) {
			t.Fatalf("the first home wrote\n%s\nand the second left\n%s", written, now)
		}

		for _, o := range []*office{first, second} {
			o.mustRelay("status")
			claude := o.startClaude(program)
			o.exchange("claude-api", "ping", "pong")
			claude.stop()
			o.requireQuietHooks(program)
		}
		stranger.requireQuietHooks(program)
		if _, err := os.Lstat(string(stranger.folder)); err == nil {
			t.Error("the hooks made a folder in a home that was never set up")
		}
	})
}

// requireQuietHooks has Claude Code run each of our hooks, the last with more input than a
// pipe holds, and requires by its own account that none failed.
func (m *machine) requireQuietHooks(program string) {
	m.t.Helper()
	speller := grant.AsWritten("~/.agent-relay-setup/bin/agent-relay-probe", "~/.agent-relay-setup/run/relay.sock")
	script := model.InOrder(speller.Send(strings.Repeat("long ", 20_000), "to", "nobody"))
	output, err := m.claude(program, script).Command(m.t.Context(), "-p", "go", "--output-format", "stream-json", "--verbose", "--include-hook-events").Output()
	must(m.t, err)
	var ran []string
	for line := range strings.Lines(string(output)) {
		var event struct {
			Subtype, Outcome, Stderr string
			Event                    string `json:"hook_event"`
		}
		must(m.t, json.Unmarshal([]byte(line), &event))
		if event.Subtype == "hook_response" {
			ran = append(ran, event.Event+" "+event.Outcome+event.Stderr)
		}
	}
	if got := strings.Join(ran, ", "); got != "SessionStart success, UserPromptSubmit success, PreToolUse success" {
		m.t.Errorf("the hooks in %s: %s", m.home, got)
	}
}
