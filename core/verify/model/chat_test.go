package model

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAChatScriptSeesTheConversationAndUsesTheClientsTool(t *testing.T) {
	for stream, ending := range map[string]string{"true": "data: [DONE]", "false": `"object":"chat.completion"`} {
		seen := make(chan Conversation, 1)
		answer, _ := postTo(t, StartChat, "/v1/chat/completions", func(c Conversation) Answer { seen <- c; return Run("pwd") }, `{
			"stream": `+stream+`, "tools": [{"function": {"name": "view"}}, {"function": {"name": "run_shell_command"}}],
			"messages": [
				{"role": "system", "content": "Be brief."},
				{"role": "user", "content": "go"},
				{"role": "assistant", "content": null, "tool_calls": [{"id": "c1", "function": {"arguments": "{\"command\":\"ls\"}"}}]},
				{"role": "tool", "tool_call_id": "c1", "content": "a.txt"},
				{"role": "user", "content": [{"type": "text", "text": "ping"}]}]}`)
		want := Conversation{System: "Be brief.", Texts: []string{"go", "ping"}, Results: []Result{{ID: "c1", Command: "ls", Output: "a.txt"}}}
		if diff := cmp.Diff(want, <-seen); diff != "" {
			t.Error(diff)
		}
		for _, part := range []string{`"name":"run_shell_command"`, `\"command\":\"pwd\"`, `"finish_reason":"tool_calls"`, ending} {
			if !strings.Contains(answer, part) {
				t.Errorf("no %s in %s", part, answer)
			}
		}
	}
}

func TestAChatSideRequestBypassesTheScript(t *testing.T) {
	answer, server := postTo(t, StartChat, "/v1/chat/completions", InOrder("pwd"), `{"messages": [{"role": "user", "content": "Write a title."}]}`)
	if !strings.Contains(answer, `"finish_reason":"stop"`) || !server.SawOnlySideRequests() {
		t.Errorf("got %s", answer)
	}
}
