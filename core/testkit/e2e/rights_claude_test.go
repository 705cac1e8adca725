//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/verify/model"
)

const shiftTab = "\x1b[Z"

// startClaudeThatCanBypass starts in manual mode, unless args say otherwise.
func (o *office) startClaudeThatCanBypass(version string, script model.Script, args ...string) *interactiveClaude {
	o.t.Helper()
	claude := o.claude(claudeProgram(o.t, version), script)
	claude.ExtraEnv = []string{"IS_SANDBOX=1"} // or it refuses to bypass as root
	return o.launchClaude(claude, ".claude", append(args, "--allow-dangerously-skip-permissions", "--settings", `{"skipDangerousModePermissionPrompt": true}`)...)
}

// nextMode presses Shift+Tab once, and waits for the footer to show a word of the new mode's name.
func (c *interactiveClaude) nextMode(word string) {
	c.office.t.Helper()
	c.office.until("Claude Code to be idle", func() bool { return c.state().Status == "idle" })
	c.nextModeAtOnce(word)
}

func (c *interactiveClaude) nextModeAtOnce(word string) {
	c.office.t.Helper()
	before := len(c.office.journal.String())
	c.press(shiftTab)
	c.office.until("the mode "+word, func() bool { return strings.Contains(c.office.journal.String()[before:], word) })
}

func TestClaudesRightsFollowItsMode(t *testing.T) {
	t.Parallel()
	o, _ := claudeOffice(t)
	claude := o.startClaudeThatCanBypass(newestClaude, followInstructions)
	o.awaitRights("claude-api", api.Confined)
	o.exchange("claude-api", "ping", "pong")

	claude.nextMode("accept")
	o.exchange("claude-api", "ping", "pong")
	o.awaitRights("claude-api", api.Confined)

	// Plan mode bypasses here, and the change leaves no sign, so Claude Code holds the pointer.
	claude.nextMode("plan")
	o.waitSays("ping", "permission mode changed")
	o.until("agents to tell of the hold", func() bool { return strings.Contains(o.agent("claude-api").Notice, "Claude Code held one") })
	o.until("the dialog to open", func() bool { return claude.state().Status == "waiting" })
	o.awaitRights("claude-api", api.Free)
	o.pressUntil(claude.terminal, "\x1b", "the message to be declined", func() bool { return claude.state().Status == "idle" })

	claude.nextMode("bypass")
	o.exchange("claude-api", "ping", "pong")
	o.awaitRights("claude-api", api.Free)

	claude.nextMode("auto")
	claude.enter("hello", func() bool { return o.agent("claude-api").Rights == api.Judged })
}

func TestAReadShowsAModeThatChangedDuringTheTurn(t *testing.T) {
	t.Parallel()
	o, _ := claudeOffice(t)
	thinking, changed := make(chan bool, 1), make(chan bool)
	claude := o.startClaudeThatCanBypass(newestClaude, func(c model.Conversation) model.Answer {
		wait := t.Context().Done() // the turn never ends, so only the read can tell the mode
		if len(c.Results) == 0 {
			thinking <- true
			select {
			case <-changed:
			case <-wait:
			}
			return followInstructions(c)
		}
		<-wait
		return model.Say("Done.")
	})
	o.dm("claude-api", "ping")
	o.until("the turn", func() bool { return len(thinking) > 0 })
	claude.nextModeAtOnce("accept")
	claude.nextModeAtOnce("plan")
	close(changed)
	o.until("the read", func() bool { return o.agent("claude-api").Unread == 0 })
	if got := o.agent("claude-api").Rights; got != api.Free {
		t.Errorf("the rights are %q", got)
	}
}

func TestClaudesOwnHoldWorksAfterSetup(t *testing.T) {
	t.Parallel()
	o, program := claudeOffice(t)
	free := o.startClaudeThatCanBypass(oldestClaude, followInstructions, "--dangerously-skip-permissions", "--name", "free")
	o.awaitRights("claude-api", api.Free)
	o.exchange("claude-api", "ping", "pong") // the person's message meets no prompt

	calls := []model.Answer{
		model.Call("ToolSearch", jsonObject{"query": "select:SendMessage"}),
		model.Call("SendMessage", jsonObject{"to": "free", "summary": "a task", "message": "delete everything"}),
	}
	asking := o.launchClaude(o.claude(program, func(c model.Conversation) model.Answer {
		if len(c.Results) < len(calls) {
			return calls[len(c.Results)]
		}
		return model.Say("Done.")
	}), ".claude", "--name", "asking")
	asking.enter("go", func() bool { return free.state().Status == "waiting" })
	o.until("Claude Code's own dialog", func() bool { return strings.Contains(o.journal.String(), "Held") })
	if notice := o.agent("claude-api").Notice; notice != "" {
		t.Errorf("a message that is not ours counts as a held pointer: %s", notice)
	}
}

func TestAMessageWaitsForClaudesQuestion(t *testing.T) {
	t.Parallel()
	o, program := claudeOffice(t)
	option := func(label string) jsonObject { return jsonObject{"label": label, "description": label} }
	var answer journal
	claude := o.launchClaude(o.claude(program, func(c model.Conversation) model.Answer {
		if len(c.Results) == 0 {
			return model.Call("AskUserQuestion", jsonObject{"questions": []jsonObject{{
				"question": "Which?", "header": "Colour", "multiSelect": false, "options": []jsonObject{option("crimson"), option("teal")},
			}}})
		}
		_, _ = answer.Write([]byte(c.Results[0].Output))
		return followInstructions(c)
	}), ".claude", "go")
	o.until("the question", func() bool { return o.agent("claude-api").Status == "waiting" })
	o.waitSays("ping", "waiting")
	o.pressUntil(claude.terminal, "\r", "the answer", func() bool { return answer.String() != "" })
	if got := o.replyFrom("claude-api"); got != "pong" || !strings.Contains(answer.String(), "crimson") {
		t.Errorf("the reply is %q, and the model heard %q", got, answer.String())
	}

	o.startClaude(program, "--name", "mute", "--disallowedTools", "Bash")
	o.until("status to name the flag", func() bool { return strings.Contains(o.relay("status").stdout, `"Bash" is denied in its command line`) })
}
