package server

import (
	"net/http"
	"os/exec"
	"testing"

	"agentrelay.invalid/relay/core/internal/relay/peer"
	"agentrelay.invalid/relay/core/internal/relay/wire"
	"agentrelay.invalid/relay/core/internal/testkit"
	"agentrelay.invalid/relay/core/internal/tool"
)

func TestANewSessionDoesNotSpeakAsTheOneThatStartedIt(t *testing.T) {
	s, fake := withFakeTool(t)
	child := exec.CommandContext(t.Context(), "sleep", "600")
	testkit.Must(t, child.Start())
	t.Cleanup(func() { _ = child.Wait() })
	process, _ := peer.Find(child.Process.Pid)

	beforeItJoined, _ := fakeSession(t, s)
	fake.others = []tool.Session{{ID: "two", Process: process, Token: "its-own", Folder: "/inner", Inbox: fake}}
	request := &http.Request{Header: http.Header{}}
	request.Header.Set(wire.HeaderSession, "its-own")
	asker, err := s.asker(call{Request: request, snapshot: beforeItJoined, pid: process.PID})
	if err != nil || asker.Name != "fake-inner" {
		t.Errorf("the caller is @%s: %v", asker.Name, err)
	}
}
