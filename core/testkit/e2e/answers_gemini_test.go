//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/verify/model"
)

// The person begins each of its turns, so its closing text is never sent.
func TestGeminiIsRemindedOnceToAnswer(t *testing.T) {
	var first, heard, outputs journal
	var compaction compactionWatch
	o := newOffice(t)
	env := o.setUpGemini(heard.noting(compaction.watching(func(c model.Conversation) model.Answer {
		if first.String() == "" {
			_, _ = first.Write([]byte(c.All()))
		}
		if len(c.Results) > 0 {
			_, _ = outputs.Write([]byte(c.Results[len(c.Results)-1].Output))
		}
		return answerInWindow(c)
	})))
	o.mustRelay("init", "--yes", "--tools", "gemini")
	w := o.openWindow("api", env, toolProgram(t, "gemini", geminiVersion))
	person := o.personAtGemini(w, &heard)
	o.awaitStatus(geminiSession, "idle")

	told := o.waitingSender(geminiSession, "What is six times seven?")
	told("cannot be woken")
	person.prompt("Hello.")
	for _, text := range []string{"What is six times seven?", "Second line."} {
		o.until(text+" to be drawn", func() bool { return strings.Contains(o.journal.String(), text) })
	}
	for _, want := range []string{"This session is @" + geminiSession, "explicitly asks this of you", "To list agents: `~/"} {
		if !strings.Contains(first.String(), want) {
			t.Errorf("the first request lacks %q", want)
		}
	}

	o.awaitGeminiUnread(1)
	person.prompt("Carry on.")
	told("will not be reminded again")
	if !strings.Contains(outputs.String(), "still wants an answer") {
		t.Errorf("the model was not reminded: %s", outputs.String())
	}

	o.awaitStatus(geminiSession, "idle")
	compaction.require(w, "/compress", "compressed from", "This session is @", "To list agents: `~/", "To ask one: `~/", "Your own name: `~/")
}
