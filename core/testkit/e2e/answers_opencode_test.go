//go:build e2e

package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/verify/model"
)

func TestOpenCode1AnswersInItsWindow(t *testing.T) {
	checkOpenCodeAnswers(newOffice(t), "opencode", openCodeVersion)
}

func TestOpenCode2AnswersInItsWindow(t *testing.T) {
	checkOpenCodeAnswers(newOffice(t), "opencode", openCode2Version)
}

func TestKiloAnswersInItsWindow(t *testing.T) {
	checkOpenCodeAnswers(newOffice(t), "kilo", kiloVersion)
}

// This plays events that were captured from the real tools to the plugin's own code.
func TestOpenCodesPluginKeepsBackThePersonsTurns(t *testing.T) {
	runPluginTests(t, "opencode_turns.mjs")
}

func checkOpenCodeAnswers(o *office, tool, version string) {
	t, session := o.t, tool+"-api"
	var first, latest atomic.Pointer[model.Conversation]
	var compaction compactionWatch
	settings := jsonObject{"compaction": jsonObject{"preserve_recent_tokens": 1}}
	maps.Copy(settings, shellAsks)
	openCode := o.setUpOpenCode(version, compaction.watching(func(c model.Conversation) model.Answer {
		first.CompareAndSwap(nil, &c)
		latest.Store(&c)
		return answerOpenCodesPerson(c)
	}), settings)
	o.mustRelay("init", "--yes", "--tools", tool)
	w := openCode.open("api", "Hello.")
	w.await("Greetings.")
	introduction := capture(first.Load().System, `(?s)(This session is @`+session+` .*need no answer\.)`)
	if introduction == "" {
		t.Errorf("the first request has no introduction:\n%s", first.Load().System)
	}

	ask := func(text string) (requireAnswer func()) {
		o.awaitStatus(session, "idle")
		done := make(chan outcome, 1)
		go func() { done <- o.relay("send", session, text, "--wait", "--timeout", "90s", "--json") }()
		return func() {
			t.Helper()
			got := <-done
			var sent struct{ Reply api.Message }
			if json.Unmarshal([]byte(got.stdout), &sent) != nil || sent.Reply.Text != windowAnswer || !sent.Reply.Automatic {
				t.Fatalf("asking %q: %v", text, got)
			}
		}
	}
	ask("Whatsitallabout?")()
	w.await("Whatsitallabout?")
	w.await("Sent as an automatic reply to @")

	held := filepath.Join(o.project, "held")
	o.write("../api/hold", "touch held; while [ -e held ]; do sleep 0.1; done\n")
	requireAnswer := ask("hold")
	o.until("the long command to start", func() bool { _, err := os.Stat(held); return err == nil })
	w.enter("Meanwhile.")
	o.until("the prompt to be queued", func() bool { return strings.Count(w.drawn.String(), "Meanwhile.") > 1 })
	must(t, os.Remove(held))
	requireAnswer()
	w.await("Private.")
	if !strings.Contains(latest.Load().All(), "still wants an answer") {
		t.Error("the session was not reminded")
	}
	if log := o.mustRelay("log", session, "--json"); strings.Contains(log, "Private.") {
		t.Errorf("the words for the person were sent: %s", log)
	}
	if c := latest.Load(); !strings.Contains(c.System, introduction) || strings.Count(c.All(), "This session is @") != 1 {
		t.Errorf("the introduction has changed, or is repeated:\n%s", c.All())
	}
	w.requireFYIWithPrompt(session, func() string { return latest.Load().All() })

	o.awaitStatus(session, "idle")
	compaction.require(w, "/compact", "Compaction", "Hello.", introduction)
}

// answerOpenCodesPerson is answerInWindow, with other words for what the person types.
func answerOpenCodesPerson(c model.Conversation) model.Answer {
	answer := answerInWindow(c)
	typed := strings.Join(c.Texts, "\n")
	switch {
	case answer.Command() != "":
		return answer
	case len(c.Results) == 0:
		return model.Say("Greetings.")
	case strings.Contains(c.Results[len(c.Results)-1].Output, "\n\nhold\n"):
		return model.Run(holdCommand)
	case strings.Contains(typed, "Meanwhile.") && !slices.ContainsFunc(c.Results, func(r model.Result) bool { return strings.Contains(r.Output, "still wants an answer") }):
		return model.Say("Private.")
	}
	return answer
}
