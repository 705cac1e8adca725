package gemini_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/tools/gemini"
	"agentrelay.invalid/relay/core/tools/tooltest"
)

func TestContract(t *testing.T) {
	tooltest.Contract(t, tooltest.Subject{
		ID: gemini.ID,
		Prepare: func(h *tooltest.Home) {
			h.Write(".gemini/settings.json", "{ // mine\n  \"ui\": {\"theme\": \"Dracula\"}\n}\n")
			h.Write(".gemini/policies/mine.toml", "[[rule]]\ntoolName = \"web_fetch\"\ndecision = \"deny\"\npriority = 100\n")
		},
		StartSession: openWindow,
		NoSignOfMode: true,
	})
}

// openWindow stands in for a window at which someone keeps typing prompts.
func openWindow(h *tooltest.Home) tooltest.Window {
	runHook := h.StartHooks()
	event := func(name, session string) string {
		return runHook("gemini-session-hook", fmt.Sprintf(`{"hook_event_name": %q, "session_id": %q, "cwd": "/src/api", "transcript_path": %q}`,
			name, session, h.Dir+"/transcript"))
	}
	show := func(session string) <-chan string {
		h.Await("an introduction", func() bool { return strings.Contains(event("SessionStart", session), "user's next prompt") })
		deliveries := make(chan string, 1)
		go func() {
			for ; h.Context().Err() == nil; time.Sleep(10 * time.Millisecond) {
				if pointers := event("BeforeAgent", session); pointers != "" {
					deliveries <- pointers
					return
				}
			}
		}()
		return deliveries
	}
	fail := func(session, reason string) {
		h.Write("transcript", fmt.Sprintf("{\"type\": \"user\", \"content\": []}\n{\"type\": \"error\", \"content\": %q}\n{\"type\": \"info\"}\n", reason))
		event("AfterAgent", session)
	}
	return tooltest.Window{Show: show, Fail: fail, Close: func() { event("SessionEnd", "two") }}
}
