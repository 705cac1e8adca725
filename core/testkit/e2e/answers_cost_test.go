//go:build e2e

package e2e

import (
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"agentrelay.invalid/relay/core/verify/model"
)

// `make bench` prints this test's log.
func TestTheCostOfAnAnsweredMessage(t *testing.T) {
	for _, way := range []struct {
		name     string
		script   model.Script
		requests int
	}{{"the model replies", followInstructions, 3}, {"the model answers in its window", answerInWindow, 2}} {
		t.Run(way.name, func(t *testing.T) {
			o := newOfficeAt(t, "h")
			o.mustRelay("init", "--yes", "--tools", "claude")
			var mu sync.Mutex
			var requests []model.Conversation
			session := o.launchClaude(o.claude(claudeProgram(t, newestClaude), func(c model.Conversation) model.Answer {
				mu.Lock()
				defer mu.Unlock()
				requests = append(requests, c)
				return way.script(c)
			}), ".claude", "--permission-mode", "manual")
			o.until("the session to join", func() bool { return o.agent("claude-api").Name != "" })
			o.mustRelay("send", "claude-api", "ping", "--wait", "--timeout", messagingTimeout.String())
			o.until("the turn to end", func() bool { return session.state().Status == "idle" })

			mu.Lock()
			defer mu.Unlock()
			if len(requests) != way.requests {
				t.Fatalf("%d model requests, want %d", len(requests), way.requests)
			}
			last := requests[len(requests)-1]
			// The figures are for a home folder whose path has 10 characters.
			length := func(text string) int { return utf8.RuneCountInString(strings.ReplaceAll(text, o.home, "/Users/sam")) }
			introduction := length(capture(last.All(), `(?s)(This session is @.*?if you need no answer\.)`))
			message := length(capture(last.All(), `(\[via Agent Relay — from @\S+ · ref .*\n\[read & reply: .*\])`)) + length(last.Results[0].Output) - len("ping")
			total := message
			for i, result := range last.Results {
				if total += length(result.Command); i > 0 {
					total += length(result.Output)
				}
			}
			if introduction == 0 || introduction > 900 || message > 600 {
				t.Errorf("the introduction has %d characters, and the message %d", introduction, message)
			}
			t.Logf("%d model requests; characters: %d of introduction, %d of pointer and frame, %d with the commands and the receipt", len(requests), introduction, message, total)
		})
	}
}
