package qwen_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools/qwen"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/tools/tooltest"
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
		session.Env = []string{"HOME=" + h.Dir, "QWEN_CODE_MESSAGING_SOCKET=" + socket, "QWEN_CODE_MESSAGING_TOKEN=key"}
		qwen.New().Hooks()["qwen-session-hook"](tool.HookRun{
			Host: session, Folder: host.FolderOf(h.Host), Stdin: strings.NewReader(event), Stdout: io.Discard, Introduce: func() string { return "" },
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
	mode := func(name string, rights api.Rights) tooltest.Mode {
		enter := func(string) {
			fire(fmt.Sprintf(`{"hook_event_name":"PreToolUse","cwd":%q,"permission_mode":%q}`, h.Dir, name))
		}
		return tooltest.Mode{Name: name, Enter: enter, Rights: rights}
	}
	modes := []tooltest.Mode{
		mode("default", api.Confined), mode("auto", api.Judged), mode("auto_edit", api.Confined),
		mode("yolo", api.Free), mode("plan", api.Confined), mode("new", api.UnknownRights),
	}
	return tooltest.Window{Show: show, Fail: fail, Modes: modes, Close: end}
}
