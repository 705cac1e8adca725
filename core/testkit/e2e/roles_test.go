//go:build e2e

package e2e

import (
	"strings"
	"testing"
)

func TestANameOrAResumePicksOneOfTwoRoles(t *testing.T) {
	o, program := claudeOffice(t)
	lead := o.startClaude(program)
	o.mustRelay("rename", "claude-api", "lead")
	o.exchange("lead", "ping", "pong") // only a conversation with a turn can be resumed
	reviewer := o.startClaude(program)
	o.mustRelay("rename", "claude-api-2", "reviewer")
	o.mustRelay("pause", "reviewer")
	conversation := lead.quit()
	reviewer.stop()

	reviewer = o.startClaude(program)
	if list := o.mustRelay("agents"); !strings.Contains(list, "The role @lead") || !strings.Contains(list, "The role @reviewer") {
		t.Fatalf("a role was guessed:\n%s", list)
	}
	reviewer.enter("/rename reviewer", func() bool { return o.agent("reviewer").Paused })
	reviewer.stop()

	o.startClaude(program, "--name", "reviewer")
	if got := o.agent("reviewer"); !got.Paused || got.Status == "ended" {
		t.Errorf("the restarted reviewer is %+v", got)
	}
	o.startClaude(program, "--resume", conversation)
	o.exchange("lead", "ping", "pong")
}
