//go:build e2e

package e2e

import (
	"strings"
	"time"

	"agentrelay.invalid/relay/core/verify/model"
)

const (
	afterCompaction = "Where were we?"
	summaryHeading  = "## Objective" // OpenCode 2 asks for a summary as in a turn, and takes none without this
)

// compactionWatch keeps the requests that answer the prompt afterCompaction.
type compactionWatch struct{ requests journal }

func (c *compactionWatch) watching(script model.Script) model.Script {
	return func(conversation model.Conversation) model.Answer {
		if all := conversation.All(); strings.Contains(all, afterCompaction) {
			if c.requests.String() == "" {
				_, _ = c.requests.Write([]byte(all))
			}
			return model.Say("Done.")
		}
		if strings.Contains(conversation.All(), summaryHeading) {
			return model.Say(summaryHeading + "\n- Answer questions.")
		}
		return script(conversation).WithPromptTokens(40_000)
	}
}

// require types a command that compacts, waits until the window shows done, and then prompts. The request
// must have lost an early text, which shows that it was compacted, and must hold each wanted text once.
func (c *compactionWatch) require(w *toolWindow, command, done, early string, wanted ...string) {
	o := w.office
	o.t.Helper()
	before := len(w.drawn.String())
	w.submitUntil(command, func() bool { return strings.Contains(w.drawn.String()[before:], done) })
	w.submitUntil(afterCompaction, func() bool { return c.requests.String() != "" })
	request := c.requests.String()
	if strings.Contains(request, early) {
		o.t.Errorf("the conversation was not compacted, as it still has %q", early)
	}
	for _, text := range wanted {
		if count := strings.Count(request, text); count != 1 {
			o.t.Errorf("after a compaction, the request has %q %d times", text, count)
		}
	}
}

// submitUntil repeats a line until it has had its effect. A window that is still ending its turn drops a command.
func (w *toolWindow) submitUntil(line string, done func() bool) {
	w.office.t.Helper()
	const pause = time.Second // an Enter right after a paste counts as part of it
	keys := []string{"\x15\x1b[200~" + line + "\x1b[201~", "\r", "\r", "", "", ""}
	var pressed time.Time
	w.office.until(line+" to take effect", func() bool {
		if done() {
			return true
		}
		if time.Since(pressed) > pause {
			w.press(keys[0], "")
			keys, pressed = append(keys[1:], keys[0]), time.Now()
		}
		return false
	})
}
