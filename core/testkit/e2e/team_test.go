//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/verify/model"
)

func TestALeadHearsFromEveryWorker(t *testing.T) {
	o := newOffice(t)
	codex := o.newCodexHome(followInstructions)
	o.mustRelay("init", "--yes", "--tools", "claude,codex,opencode")
	program := claudeProgram(t, newestClaude)
	lead := o.launchClaude(o.claude(program, leadWorkers), ".claude")
	o.until("the lead to join", func() bool { return o.agent("claude-api").Name != "" })
	o.launchClaude(o.claude(program, workOn("touch needs-approval")), ".claude")
	codex.startDaemon()
	codex.open("codex-api")
	doomed := o.setUpOpenCode(openCodeVersion, workOn("sleep 120"), nil).open("api", "Hello.")
	for _, name := range []string{"claude-api-2", "opencode-api"} {
		o.until(name+" to join", func() bool { return o.agent(name).Name != "" })
	}

	o.dm("claude-api", "lead @claude-api-2,@codex-api,@opencode-api")
	o.until("OpenCode to work on the question", func() bool {
		worker := o.agent("opencode-api")
		return len(worker.Owes) > 0 && worker.Unread == 0
	})
	doomed.close()

	for _, want := range []string{"heard: pong", "@claude-api-2 is stopped at a permission prompt", "@opencode-api has ended without answering"} {
		o.until("the lead to pass on "+want, func() bool {
			if lead.state().Status == "waiting" {
				t.Fatal("the lead stopped at a prompt")
			}
			for _, message := range o.loggedMessages() {
				if message.From == "claude-api" && strings.Contains(message.Text, want) {
					return true
				}
			}
			return false
		})
	}
	if dead := o.agent("opencode-api"); dead.Status != "ended" || !slices.Equal(dead.Owes, []string{"claude-api"}) || len(o.agent("codex-api").Owes) > 0 {
		t.Errorf("relay agents shows:\n%s", o.mustRelay("agents"))
	}
	t.Log("\n" + o.mustRelay("agents") + "\n" + o.mustRelay("log"))
}

// leadWorkers is a model that, told "lead NAMES", asks them, and tells alice all that it hears.
func leadWorkers(c model.Conversation) model.Answer {
	next := hints(strings.Join(c.Texts, "\n"), "read & reply")
	fill := func(label string, blanks ...string) string {
		return strings.NewReplacer(blanks...).Replace(hints(c.All(), label)[0])
	}
	for _, result := range c.Results {
		text := messageText(result.Output)
		if workers, isOrder := strings.CutPrefix(text, "lead "); isOrder {
			next = append(next, fill("ask", "NAME1,NAME2", workers, "your question", "ping"))
		} else if text != "" {
			next = append(next, withoutAsking(hints(c.All(), "ask")[0], "alice", "heard: "+strings.Join(strings.Fields(text), " ")))
		}
	}
	return runNext(c, next)
}

// workOn returns a model that reads each message, and then runs a command.
func workOn(command string) model.Script {
	return func(c model.Conversation) model.Answer {
		next := hints(strings.Join(c.Texts, "\n"), "read & reply")
		if len(next) > 0 {
			next = append(next, command)
		}
		return runNext(c, next)
	}
}
