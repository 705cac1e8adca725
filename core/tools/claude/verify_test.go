package claude_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/verify"
)

// These tests cover a claude that misbehaves. The end-to-end tests run the real one.

// setUp makes a connected home, with a shell script as its claude. At the end of the test, the
// home and the temporary folder must be as they were.
func setUp(t *testing.T, tools []string, settings, script string) host.Host {
	root := t.TempDir()
	h := host.Host{
		Env:        []string{"HOME=" + root + "/home", "TMPDIR=" + root, "PATH=" + root + "/bin:/usr/bin:/bin", "SECRET=hunter2"},
		ManagedDir: filepath.Join(root, "managed"),
	}
	login := filepath.Join(h.Home(), ".claude")
	choices := record.Choices{Tools: tools, Probe: "/home/me/probe", Socket: "/home/me/socket"}
	parts := map[string]record.Part{"claude": record.PartOf(map[string]any{"logins": []string{login}})}
	testkit.Write(t, host.FolderOf(h).Settings(), string(record.Record{Choices: choices, Parts: parts}.EncodeSettings()))
	testkit.Write(t, filepath.Join(login, "settings.json"), settings)
	program := filepath.Join(root, "bin", "claude")
	testkit.Write(t, program, "#!/bin/sh\n"+script+"\n")
	testkit.Must(t, os.Chmod(program, 0o700))
	before := testkit.Snapshot(t, root)
	t.Cleanup(func() { before.Check(t, root) })
	return h
}

var claudeOnly = []string{"claude"}

func TestAProofThatCannotBeMadeSaysWhy(t *testing.T) {
	for _, c := range []struct {
		name, script, want string
		tools              []string
		opts               verify.Options
	}{
		{name: "not connected", tools: []string{"pi"}, want: "no Claude Code login is connected"},
		{name: "no such program", tools: claudeOnly, opts: verify.Options{Programs: map[string]string{"claude": "/nowhere/claude"}}, want: "there is no such program"},
		{name: "it fails", tools: claudeOnly, script: `echo "unknown option$SECRET." >&2; exit 3`, want: "exit status 3: unknown option."},
		{name: "another program", tools: claudeOnly, script: "echo hello", want: "did not print Claude Code's JSON report"},
		{name: "it tries nothing", tools: claudeOnly, script: `echo '{"type":"result"}'`, want: "stopped before it had tried every command"},
		{name: "it reports an error", tools: claudeOnly, script: `echo '{"type":"result","is_error":true,"result":"Log in."}'`, want: "Log in."},
		{name: "it hangs", tools: claudeOnly, script: "sleep 60", opts: verify.Options{Timeout: 20 * time.Millisecond}, want: "did not finish within 20ms"},
	} {
		t.Run(c.name, func(t *testing.T) {
			report, err := core.Verify(t.Context(), setUp(t, c.tools, "{}", c.script), c.opts)
			if report.OK || err == nil || !strings.Contains(err.Error(), c.want) || problem.From(err).Hint == "" {
				t.Errorf("got OK %v and %v, want %q with a hint", report.OK, err, c.want)
			}
		})
	}
}

func TestUnreadableSettingsFailEveryRowWithoutARun(t *testing.T) {
	var reports []verify.Proof
	report, err := core.Verify(t.Context(), setUp(t, claudeOnly, "{\n// note\n}", "exit 1"), verify.Options{Progress: func(r verify.Proof) { reports = append(reports, r) }})
	testkit.Must(t, err)
	if report.OK || len(report.Logins[0].Rows) != 23 {
		t.Fatalf("got %+v", report)
	}
	for i, row := range report.Logins[0].Rows {
		if first := reports[0].Logins[0].Rows[i]; first.Observed != verify.Pending {
			t.Errorf("first announced as %+v", first)
		}
		if row.OK || row.Observed != verify.Skipped || !strings.Contains(row.Cause, "line 2") {
			t.Errorf("got %+v", row)
		}
	}
}

func TestCancellingEndsClaudeAndItsChildren(t *testing.T) {
	// The FIFO opens once the child runs, and reaches its end only once the child is gone.
	fifo := filepath.Join(t.TempDir(), "fifo")
	testkit.Must(t, syscall.Mkfifo(fifo, 0o600))
	h := setUp(t, claudeOnly, "{}", "sleep 3600 >"+grant.Quote(fifo)+" & wait")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := make(chan error, 1)
	go func() { _, err := core.Verify(ctx, h, verify.Options{}); done <- err }()

	child, err := os.Open(fifo)
	testkit.Must(t, err)
	defer child.Close()
	cancel()
	_, err = io.ReadAll(child)
	testkit.Must(t, err)
	if err := <-done; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
