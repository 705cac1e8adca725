package qwen_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools/qwen"
	"agentrelay.invalid/relay/core/internal/tools/tooltest"
)

func TestContract(t *testing.T) {
	tooltest.Contract(t, tooltest.Subject{
		ID:           qwen.ID,
		Prepare:      func(h *tooltest.Home) { h.Write(".qwen/settings.json", "{\n  \"$version\": 4\n}") },
		StartSession: startSession,
	})
}

func startSession(h *tooltest.Home) tooltest.Window {
	socket, deliveries := h.ListenAsInbox(func(lines string) (string, bool) {
		auth, message, _ := strings.Cut(lines, "\n")
		return message, strings.Contains(auth, `"token":"key"`)
	})
	fire := func(event string) {
		session := h.Host
		session.Env = []string{"QWEN_CODE_MESSAGING_SOCKET=" + socket, "QWEN_CODE_MESSAGING_TOKEN=key"}
		qwen.New().Hooks()["qwen-session-hook"](tool.HookRun{
			Host: session, Stdin: strings.NewReader(event), Stdout: io.Discard, Introduce: func() string { return "" },
		})
	}
	process, end := h.StartProcess()
	started := time.Now().Add(time.Millisecond).UnixMilli()
	show := func(id string) <-chan string {
		h.Write(fmt.Sprintf(".qwen/sessions/%d.json", process.PID), fmt.Sprintf(
			`{"pid":%d,"procStart":"boot:%d","sessionId":%q,"cwd":"/src/api","kind":"tui","startedAt":%d,"ipcPath":%q}`,
			process.PID, process.Start, id, started, socket))
		h.Await("the session's start to be past", func() bool { return time.Now().UnixMilli() > started })
		fire(`{"hook_event_name":"SessionStart"}`)
		return deliveries
	}
	fail := func(_, reason string) {
		fire(fmt.Sprintf(`{"hook_event_name":"StopFailure","error_details":%q}`, reason))
	}
	return tooltest.Window{Show: show, Fail: fail, Close: end}
}
