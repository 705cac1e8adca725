//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/verify/model"
)

// holdCommand keeps a session busy until the test releases it.
const holdCommand = "sh hold"

// shellAsks are OpenCode's settings for a person who approves nearly every command.
var shellAsks = map[string]any{"permission": map[string]any{"bash": map[string]string{"*": "ask", holdCommand: "allow"}}}

// answerQuestions is followInstructions with more to say. The person may type "Call yourself X"
// or "Run COMMAND", and a message may ask "who", "settings" or "quote" (of its attachment).
func answerQuestions(c model.Conversation) model.Answer {
	if answer, troubled := troubledTurn(c); troubled {
		return answer
	}
	typed := strings.Join(c.Texts, "\n")
	var next []string
	if command := capture(typed, `(?m)^Run (.*)`); command != "" {
		next = append(next, strings.TrimSpace(command))
	}
	for i, result := range c.Results {
		reply := func(text string) {
			next = append(next, strings.Replace(hints(result.Output, "reply")[0], "your reply", text, 1))
		}
		switch capture(result.Output, `\n\n(\w+)\n\[end of Agent Relay message`) {
		case "who":
			reply(capture(typed, `Call yourself (\w+)`))
		case "settings":
			reply(settingsOf(c))
		case "quote":
			next = append(next, hints(result.Output, "attachment")...)
			if since := c.Results[i+1:]; len(since) > 0 {
				reply(capture(since[0].Output, `"text":"([^"]*)"`))
			}
		}
	}
	for _, command := range next {
		if !slices.ContainsFunc(c.Results, func(done model.Result) bool { return done.Command == command }) {
			return model.Run(command)
		}
	}
	return followInstructions(c)
}

func settingsOf(c model.Conversation) string { return fmt.Sprintf("%s %s", c.Model, c.Thinking) }

func (o *office) awaitStatus(session, status string) {
	o.t.Helper()
	o.until(session+" to be "+status, func() bool { return string(o.agent(session).Status) == status })
}

// hold has the person start a long command in the project, and returns the way to end it.
func (o *office) hold(w *toolWindow, session string) (release func()) {
	o.t.Helper()
	o.awaitStatus(session, "idle")
	held := filepath.Join(o.project, "held")
	// The loop also ends with the test, whose folder goes.
	o.write("../api/hold", "touch held; while [ -e held ]; do sleep 0.1; done\n")
	w.enter("Run " + holdCommand)
	o.until("the long command to start", func() bool {
		_, err := os.Stat(held)
		return err == nil
	})
	o.awaitStatus(session, "busy")
	return func() { must(o.t, os.Remove(held)) }
}

// awaitHandOver returns once no message to a session is still queued in the relay.
func (o *office) awaitHandOver(session string) {
	o.t.Helper()
	o.until("the pointer to reach "+session, func() bool {
		return !strings.Contains(o.mustRelay("log", session, "--json"), `"queued"`)
	})
}

// answersWhileBusy hands a session a message in the middle of a command.
func (o *office) answersWhileBusy(w *toolWindow, session string) {
	o.t.Helper()
	release := o.hold(w, session)
	o.dm(session, "ping")
	o.awaitHandOver(session)
	release()
	if got := o.replyFrom(session); got != "pong" {
		o.t.Errorf("%s answered %q", session, got)
	}
}

// tellsApart asks each session who it is, all at once. The map gives each one's answer.
func (o *office) tellsApart(want map[string]string) {
	o.t.Helper()
	for session := range want {
		o.dm(session, "who")
	}
	got := map[string]string{}
	o.until("every session to answer", func() bool {
		for _, reply := range o.messages("inbox", "--as", "alice") {
			got[reply.From] += reply.Text
		}
		return len(got) >= len(want)
	})
	if !maps.Equal(got, want) {
		o.t.Errorf("the answers are %v, want %v", got, want)
	}
}

// quotesAttachment has a session read a file through the fetch command alone.
func (o *office) quotesAttachment(session string) {
	o.t.Helper()
	o.dm(session, "quote", "--file", o.write("notes.txt", "the attached words"))
	if got := o.replyFrom(session); got != "the attached words" {
		o.t.Errorf("%s quoted %q", session, got)
	}
}
