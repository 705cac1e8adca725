//go:build e2e

package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/verify/model"
)

// askingThePerson is answerQuestions, where the person may also type "Ask with TOOL". It notes each result.
func askingThePerson(heard *journal) model.Script {
	requests := regexp.MustCompile(`(?m)^Ask with (\w+)`)
	return func(c model.Conversation) model.Answer {
		for _, result := range c.Results {
			fmt.Fprintln(heard, result.Output)
		}
		// Each of these calls leaves one result that is not a shell's.
		answered := slices.DeleteFunc(slices.Clone(c.Results), func(r model.Result) bool { return r.Command != "" })
		asked := requests.FindAllStringSubmatch(strings.Join(c.Texts, "\n"), -1)
		if len(answered) >= len(asked) {
			return answerQuestions(c)
		}
		return model.Call(asked[len(answered)][1], jsonObject{"questions": []jsonObject{{
			"id": "colour", "header": "Colour", "question": "Which colour?",
			"options": []jsonObject{{"label": "Mauve", "description": "pale"}, {"label": "Teal", "description": "dark"}},
		}}})
	}
}

// requireStillWaiting checks that the latest message stays in the relay while a dialog is open.
func (o *office) requireStillWaiting(session string) {
	o.t.Helper()
	time.Sleep(2 * time.Second) // time for a wrong hand-over; a right one does not depend on it
	if status := o.agent(session).Status; status != "waiting" {
		o.t.Fatalf("after a message, %s is %s", session, status)
	}
	if log := o.mustRelay("log", session, "--json"); !strings.Contains(log, `"queued"`) {
		o.t.Fatalf("the message was handed over at a dialog: %s", log)
	}
}

// messageWaitsForTheAnswer sends a message while the dialog of a tool's question is open.
func (o *office) messageWaitsForTheAnswer(w *toolWindow, session, tool string, heard *journal) {
	o.t.Helper()
	o.awaitStatus(session, "idle")
	w.enter("Ask with " + tool)
	o.awaitStatus(session, "waiting")
	o.dm(session, "ping")
	o.requireStillWaiting(session)
	o.pressUntil(w.terminal, "\r", "the model to hear the answer", func() bool { return strings.Contains(heard.String(), "Mauve") })
	if got := o.replyFrom(session); got != "pong" {
		o.t.Errorf("after the dialog, %s answered %q", session, got)
	}
}
