package claude_test

import (
	"fmt"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/tools/claude"
	"agentrelay.invalid/relay/core/tools/tooltest"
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
	var rows string
	mode := func(name string, rights api.Rights) tooltest.Mode {
		return tooltest.Mode{Name: name, Rights: rights, Enter: func(id string) {
			rows += fmt.Sprintf(`{"type":"user","timestamp":%q,"permissionMode":%q,"origin":{"kind":"peer"}}`+"\n", time.Now().Format(time.RFC3339Nano), name)
			h.Write(".claude/projects/-src-api/"+id+".jsonl", rows)
			show(id)
		}}
	}
	return tooltest.Window{Show: show, Fail: fail, Close: end, Modes: []tooltest.Mode{
		mode("default", api.Confined), mode("bypassPermissions", api.Free), mode("acceptEdits", api.Confined), mode("auto", api.Judged),
		mode("dontAsk", api.Confined), mode("plan", api.Judged), mode("aModeOfALaterRelease", api.UnknownRights),
	}}
}
