package model

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"agentrelay.invalid/relay/core/testkit"
)

func post(t *testing.T, script Script, body string) (string, *Server) {
	t.Helper()
	return postTo(t, Start, "/v1/messages?beta=true", script, body)
}

func postTo(t *testing.T, start func(Script) (*Server, error), route string, script Script, body string) (string, *Server) {
	t.Helper()
	server, err := start(script)
	testkit.Must(t, err)
	t.Cleanup(server.Close)
	response, err := http.Post(server.URL+route, "application/json", strings.NewReader(body))
	testkit.Must(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	testkit.Must(t, err)
	return string(answer), server
}

func TestTheScriptSeesTheConversationAndUsesTheClientsTool(t *testing.T) {
	seen := make(chan Conversation, 1)
	answer, _ := post(t, func(c Conversation) Answer { seen <- c; return Run("pwd") }, `{
		"stream": true, "system": "Be brief.", "tools": [{"name": "read"}, {"name": "bash"}],
		"messages": [
			{"role": "user", "content": "go"},
			{"role": "assistant", "content": [{"type": "text", "text": "Sure."}, {"type": "tool_use", "id": "t1", "input": {"command": "ls"}}]},
			{"role": "user", "content": [
				{"type": "tool_result", "tool_use_id": "t1", "is_error": true, "content": [{"type": "text", "text": "no"}]},
				{"type": "text", "text": "ping"}]}]}`)
	want := Conversation{
		System: "Be brief.", Texts: []string{"go", "ping"},
		Results: []Result{{ID: "t1", Command: "ls", Output: "no", Failed: true}},
	}
	if diff := cmp.Diff(want, <-seen); diff != "" {
		t.Error(diff)
	}
	for _, part := range []string{`"name":"bash"`, `\"command\":\"pwd\"`, `"stop_reason":"tool_use"`, "event: message_stop"} {
		if !strings.Contains(answer, part) {
			t.Errorf("no %s in %s", part, answer)
		}
	}
}

func TestASideRequestBypassesTheScript(t *testing.T) {
	answer, server := post(t, InOrder("pwd"), `{"messages": [{"role": "user", "content": "Write a title."}]}`)
	if !strings.Contains(answer, `"stop_reason":"end_turn"`) || !server.SawOnlySideRequests() {
		t.Errorf("got %s", answer)
	}
}
