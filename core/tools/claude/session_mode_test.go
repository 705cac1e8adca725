package claude

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
)

// conversation is a session in bypassPermissions whose transcript a test writes.
type conversation struct {
	session
	t    *testing.T
	rows string
}

func newConversation(t *testing.T) *conversation {
	login := t.TempDir()
	t.Cleanup(transcriptReaders.Clear)
	return &conversation{t: t, session: session{
		ID: "one", Login: login, Socket: filepath.Join(login, "inbox"), StartedAt: time.Now().UnixMilli(), Written: time.Now().Add(time.Hour),
		settings: readSessionSettings(host.Host{ManagedDir: login}, login, []string{"claude", "--dangerously-skip-permissions"}),
	}}
}

func (c *conversation) add(fields string) {
	c.rows += fmt.Sprintf(`{"timestamp":%q,%s}`+"\n", time.Now().Format(time.RFC3339Nano), fields)
	testkit.Write(c.t, filepath.Join(c.Login, "projects", "-api", c.ID+".jsonl"), c.rows)
}

func (c *conversation) requireMode(after string, want permissionMode) {
	c.t.Helper()
	if got := c.latestMode(c.readTranscript()); got != want {
		c.t.Errorf("after %s, the mode is %q, want %q", after, got, want)
	}
}

func TestTheLatestSignOfAModeCounts(t *testing.T) {
	c := newConversation(t)
	c.requireMode("the start", bypassMode)
	c.add(`"type":"user","permissionMode":"default"`)
	c.requireMode("a prompt", "default")
	c.add(`"type":"user","isSidechain":true,"permissionMode":"plan"`)
	c.requireMode("a subagent's prompt", "default")
	noteMode(host.Host{Env: []string{"CLAUDE_CODE_MESSAGING_SOCKET=" + c.Socket}}, autoMode)
	c.add(`"type":"assistant"`)
	c.requireMode("a command in the same turn", autoMode)
	c.add(`"type":"user","permissionMode":"acceptEdits"`)
	c.requireMode("the next prompt", "acceptEdits")
	c.ID, c.rows = "two", ""
	c.requireMode("/clear", "acceptEdits")
	c.add(`"type":"user","permissionMode":"default","padding":"` + strings.Repeat("x", 3<<20) + `"`)
	c.add(`"type":"assistant"`)
	c.requireMode("more than is read", unknownMode)
}

func TestOnlyAHeldPointerCountsAsHeld(t *testing.T) {
	const warning = `"type":"system","content":"Held peer message; preview: «%s». The sender did not attest its permission mode and this session bypasses prompts."`
	c := newConversation(t)
	c.Status = "waiting"
	requireHeld := func(after string, want bool) {
		t.Helper()
		ended, end := context.WithCancel(t.Context())
		end()
		if c.HasHeld() != want || c.AwaitHold(ended) != want || (c.heldForItsMode().Cause != "") != want {
			t.Errorf("after %s, held should be %v", after, want)
		}
	}
	c.add(`"type":"user","permissionMode":"default","origin":{"kind":"human"}`)
	c.noteDelivery()
	c.add(fmt.Sprintf(warning, "another session's own message"))
	requireHeld("another sender's message", false)
	c.add(fmt.Sprintf(warning, "[via Agent Relay — from @dana"))
	requireHeld("our pointer", true)
	c.requireMode("the hold", bypassMode)
	c.Status, c.StatusAt = "idle", time.Now().Add(-time.Second).UnixMilli()
	requireHeld("our pointer, with a status from before it", true)
	c.StatusAt = time.Now().Add(time.Second).UnixMilli()
	if obstacle := c.heldForItsMode(); obstacle.Cause != "" {
		t.Errorf("after the person has declined it, there is still %v", obstacle)
	}
	time.Sleep(2 * time.Millisecond) // times are compared to the millisecond
	c.noteDelivery()
	c.add(`"type":"queue-operation"`)
	requireHeld("a pointer that passed", false)
}
