package claude_test

import (
	"fmt"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/internal/tools/claude"
	"agentrelay.invalid/relay/core/internal/tools/tooltest"
)

func TestContract(t *testing.T) {
	tooltest.Contract(t, tooltest.Subject{
		ID:           claude.ID,
		Prepare:      func(h *tooltest.Home) { h.Write(".claude/settings.json", "{\n\t\"model\": \"opus\"\n}\n") },
		StartSession: startSession,
	})
}

func startSession(h *tooltest.Home) tooltest.Window {
	socket, deliveries := h.ListenAsInbox(func(line string) (string, bool) { return line, true })
	process, end := h.StartProcess()
	show := func(id string) <-chan string {
		h.Write(fmt.Sprintf(".claude/sessions/%d.json", process.PID), fmt.Sprintf(
			`{"procStart":"%d","sessionId":%q,"cwd":"/src/api","entrypoint":"cli","peerProtocol":1,"messagingSocketPath":%q,"status":"idle"}`,
			process.Start, id, socket))
		return deliveries
	}
	fail := func(id, reason string) {
		h.Write(".claude/projects/-src-api/"+id+".jsonl", fmt.Sprintf(
			`{"type":"assistant","timestamp":%q,"isApiErrorMessage":true,"message":{"content":[{"type":"text","text":%q}]}}`+"\n",
			time.Now().Format(time.RFC3339), reason))
		show(id) // the turn's end rewrites the record
	}
	return tooltest.Window{Show: show, Fail: fail, Close: end}
}
