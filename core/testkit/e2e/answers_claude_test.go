//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/verify/model"
)

func TestClaudesAnswerComesBack(t *testing.T) {
	t.Parallel()
	forEachClaude(t, func(t *testing.T, program string) {
		const session, typed, introduction = "claude-api", "Between ourselves", "This session is @claude-api"
		var first, heard, compacted journal
		o := newOffice(t)
		o.mustRelay("init", "--yes", "--tools", "claude")
		claude := o.launchClaude(o.claude(program, func(c model.Conversation) model.Answer {
			all := c.All()
			_, _ = heard.Write([]byte(all))
			if first.String() == "" {
				_, _ = first.Write([]byte(all))
			}
			if strings.Contains(all, "continued from a previous conversation") {
				_, _ = compacted.Write([]byte(all))
			}
			answer := answerInWindow(c)
			if answer.Command() != "" || len(c.Results) == 0 {
				return answer
			}
			switch last := c.Results[len(c.Results)-1]; {
			case strings.Contains(last.Output, "\n\nhold\n"):
				return model.Run(holdCommand)
			case last.Command == holdCommand:
				return model.Say("This is private.")
			case strings.Contains(last.Output, "still wants an answer"):
				return model.Run(strings.Replace(hints(last.Output, "reply")[0], "your reply", "I was reminded", 1))
			}
			return answer
		}), ".claude", "--allowedTools", "Bash("+holdCommand+")")
		o.awaitStatus(session, "idle")

		reply := gjson.Get(o.mustRelay("send", session, "What is six times seven?", "--wait", "--json", "--timeout", "1m", "--as", "bob"), "reply")
		if reply.Get("text").Str != windowAnswer || !reply.Get("automatic").Bool() {
			t.Errorf("the reply is %s", reply)
		}
		if !strings.Contains(first.String(), introduction) || !strings.Contains(first.String(), "SendMessage cannot reach") {
			t.Error("the first request lacks the introduction")
		}
		claude.awaitShown("Message from @bob")
		claude.awaitShown("│ What is six times seven?")

		o.write("../api/hold", "touch holding; until [ -e released ] || [ ! -e hold ]; do sleep 0.1; done\n")
		o.mustRelay("send", session, "hold", "--ask", "--as", "alice")
		o.until("the command", func() bool {
			_, err := os.Stat(filepath.Join(o.project, "holding"))
			return err == nil
		})
		claude.press(typed)
		claude.awaitShown(typed)
		o.pressUntil(claude.terminal, "\r", "the text to be queued", func() bool { return claude.hasWritten(typed) })
		o.write("../api/released", "")
		if got := o.replyFrom(session); got != "I was reminded" || !strings.Contains(heard.String(), typed) {
			t.Errorf("after the person typed, the reply is %q", got)
		}
		claude.awaitShown("Replying to @alice:")
		claude.awaitShown("│ I was reminded")
		if claude.hasShown("Another Claude session") || strings.Contains(heard.String(), "Replying to @") {
			t.Error("the window blames another session, or the model saw what was for the window")
		}

		claude.enter("/compact", func() bool { return claude.hasWritten("compact_boundary") })
		o.dm(session, "Are you there?")
		o.until("a request after the compaction", func() bool { return compacted.String() != "" })
		if !strings.Contains(compacted.String(), introduction) {
			t.Error("the introduction did not outlast a compaction")
		}
	})
}

// hasWritten reports whether the session's transcript holds a text.
func (c *interactiveClaude) hasWritten(text string) bool {
	transcripts, _ := filepath.Glob(filepath.Join(filepath.Dir(c.record), "..", "projects", "*", "*.jsonl"))
	return len(transcripts) > 0 && strings.Contains(testkit.Read(c.office.t, transcripts[0]), text)
}

// spacing is what Claude Code may write between two words: it often moves the cursor in place of a space.
var spacing = regexp.MustCompile(`\x1b\[[0-9;?<>]*[a-zA-Z]|\s`)

func (c *interactiveClaude) hasShown(text string) bool {
	return strings.Contains(spacing.ReplaceAllString(c.office.journal.String(), ""), spacing.ReplaceAllString(text, ""))
}

// awaitShown resizes the window while it waits. Claude Code otherwise writes only the letters that changed.
func (c *interactiveClaude) awaitShown(text string) {
	c.office.t.Helper()
	var polls uint16
	c.office.until("the window to show "+text, func() bool {
		polls++
		must(c.office.t, pty.Setsize(c.terminal, &pty.Winsize{Rows: 40, Cols: 120 + polls/5%2}))
		return c.hasShown(text)
	})
}
