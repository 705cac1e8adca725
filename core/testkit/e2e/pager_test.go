//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/relay/daemon"
)

func TestThePagerTellsOfAPromptOnceAndStatusOfItsFailure(t *testing.T) {
	o := newOffice(t)
	o.mustRelay("init", "--yes", "--tools", "claude")
	o.mustRelay("config", "set", "notify", "cat >> paged")
	paged := func(text string) int {
		events, _ := os.ReadFile(filepath.Join(o.home, "paged")) // absent until the first
		return strings.Count(string(events), text)
	}
	o.launchClaude(o.claude(claudeProgram(t, newestClaude), workOn("touch needs-approval")), ".claude")
	o.until("the session to join", func() bool { return o.agent("claude-api").Name != "" })
	o.dm("claude-api", "work")
	o.until("the prompt to be paged", func() bool { return paged("@claude-api needs you") == 1 })
	since := o.agent("claude-api").WaitingSince

	must(t, daemon.Stop(o.folder, nil))
	if status := o.mustRelay("status"); !strings.Contains(status, "notify command does not run") {
		t.Errorf("with the relay stopped, status says:\n%s", status)
	}
	o.mustRelay("send", "alice", "after the restart", "--as", "ci")
	o.until("the message to be paged", func() bool { return paged("after the restart") == 1 })
	if now := o.agent("claude-api").WaitingSince; paged("needs you") != 1 || now.IsZero() || !now.Equal(since) {
		t.Errorf("the prompt was paged %d times, and began at %v and then %v", paged("needs you"), since, now)
	}

	o.mustRelay("config", "set", "notify", "no-such-notifier")
	o.mustRelay("send", "alice", "lost", "--as", "ci")
	o.until("status to report the failure", func() bool { return strings.Contains(o.mustRelay("status"), "exit status 127") })
}
