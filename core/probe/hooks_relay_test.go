package probe_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/probe"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/tools/tooltest"
)

// setUpForHooks returns a home whose probe, if it is started as a relay, only leaves a file.
func setUpForHooks(t *testing.T) (h *tooltest.Home, s grant.Speller, started string) {
	h = tooltest.NewHome(t)
	h.Write(".gemini/settings.json", "{}")
	h.Run(core.Job{Operation: record.Setup, Request: tool.Request{Tools: []string{"gemini"}}})
	choices, err := daemon.Choices(host.FolderOf(h.Host))
	testkit.Must(t, err)
	started = filepath.Join(h.Dir, "started")
	testkit.Write(t, choices.Probe, "#!/bin/sh\n: > "+grant.Quote(started)+"\nexit 1\n")
	h.Host.Env = append(h.Host.Env, "QWEN_CODE_MESSAGING_SOCKET="+filepath.Join(h.Dir, "inbox"))
	return h, choices.Speller(), started
}

// fire gives a hook an event about a read, with the fields of every tool.
func fire(h *tooltest.Home, s grant.Speller, hook, name string) {
	shell := "run_shell_command"
	if strings.HasPrefix(hook, "claude") {
		shell = "Bash"
	}
	input := map[string]string{"command": s.Read("1a2b3c4d5e6f")}
	event, _ := json.Marshal(map[string]any{
		"hook_event_name": name, "session_id": "one", "cwd": h.Dir, "permission_mode": "default",
		"tool_name": shell, "tool_input": input, "toolName": "bash", "toolInput": input,
	})
	probe.Main(h.Host, []string{hook, s.Probe, s.Socket}, strings.NewReader(string(event)), io.Discard, io.Discard)
}

// fireFrequentHooks gives every tool's hooks each event that comes with a prompt or a command.
func fireFrequentHooks(h *tooltest.Home, s grant.Speller, check func(fired string)) {
	for _, t := range tools.All {
		runner, hasHooks := t.(tool.HookRunner)
		if !hasHooks {
			continue
		}
		for hook := range runner.Hooks() {
			if hook == "claude-session-hook" { // setup gives it only a session's start
				continue
			}
			for name := range strings.FieldsSeq("UserPromptSubmit PreToolUse PermissionRequest Notification Stop BeforeAgent BeforeTool AfterTool AfterAgent") {
				fire(h, s, hook, name)
				check(hook + " at " + name)
			}
		}
	}
}

func TestOnlyASessionsStartStartsTheRelay(t *testing.T) {
	h, s, started := setUpForHooks(t)
	fireFrequentHooks(h, s, func(fired string) {
		if os.Remove(started) == nil {
			t.Errorf("%s started the relay", fired)
		}
	})
	for _, hook := range []string{"gemini-session-hook", "qwen-session-hook"} {
		fire(h, s, hook, "SessionStart")
		h.Await(hook+" to start the relay", func() bool { return os.Remove(started) == nil })
	}
}

func TestNoFrequentHookCallsAFrozenRelay(t *testing.T) {
	const lockVariable = "RELAY_TEST_FREEZES_WITH"
	if path := os.Getenv(lockVariable); path != "" { // this is the process that stands for the relay
		lock, err := syscall.Open(path, syscall.O_CREAT|syscall.O_RDWR, 0o600)
		testkit.Must(t, err)
		testkit.Must(t, syscall.FcntlFlock(uintptr(lock), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK}))
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	h, s, _ := setUpForHooks(t)
	folder := host.FolderOf(h.Host)
	testkit.Must(t, disk.EnsureFolder(filepath.Dir(daemon.LockPath(folder))))
	testkit.Must(t, disk.EnsureFolder(filepath.Dir(s.Socket)))
	relay := exec.Command(os.Args[0], "-test.run", "^"+t.Name()+"$")
	relay.Env = []string{"HOME=" + h.Dir, fmt.Sprint(lockVariable, "=", daemon.LockPath(folder))}
	_, err := relay.StdinPipe()
	testkit.Must(t, err)
	testkit.Must(t, relay.Start())
	t.Cleanup(func() {
		_ = relay.Process.Kill()
		_ = relay.Wait()
	})
	listener, err := net.Listen("unix", s.Socket)
	testkit.Must(t, err)
	defer listener.Close()
	var called atomic.Bool
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			called.Store(true)
			_ = conn.Close()
		}
	}()

	h.Await("the lock to be held", func() bool { return daemon.Running(folder) })
	fireFrequentHooks(h, s, func(string) {})
	h.Await("a relay that runs to be called", func() bool { return called.Swap(false) })
	testkit.Must(t, relay.Process.Signal(syscall.SIGSTOP))
	h.Await("the relay to freeze", func() bool { process, _ := daemon.Find(folder); return process.Stopped() })
	fireFrequentHooks(h, s, func(fired string) {
		if called.Swap(false) {
			t.Errorf("%s called the frozen relay", fired)
		}
	})
}
