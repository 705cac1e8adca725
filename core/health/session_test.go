package health_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/testkit"
)

// session has what the relay sees of Claude Code: a process that runs commands, its record and its inbox.
type session struct {
	*home
	inboxPath  string
	deliveries chan string
	input      io.Writer
	output     *bufio.Reader
	end        func()
}

// startSession starts the session claude-api.
func (h *home) startSession() *session {
	shell := h.command("exec /bin/sh")
	input, err := shell.StdinPipe()
	testkit.Must(h, err)
	output, err := shell.StdoutPipe()
	testkit.Must(h, err)
	testkit.Must(h, shell.Start())
	process, _ := proc.Find(shell.Process.Pid)
	s := &session{home: h, inboxPath: filepath.Join(h.dir, fmt.Sprint(process.PID, ".sock")), deliveries: make(chan string, 100), input: input, output: bufio.NewReader(output)}

	inbox, err := net.Listen("unix", s.inboxPath)
	testkit.Must(h, err)
	testkit.Must(h, os.Chown(s.inboxPath, h.uid, -1))
	go s.accept(inbox)
	s.end = func() {
		_ = shell.Process.Kill()
		_ = shell.Wait()
		_ = inbox.Close()
	}
	h.Cleanup(s.end)

	record, err := json.Marshal(map[string]any{
		"pid": process.PID, "procStart": fmt.Sprint(process.Start), "sessionId": fmt.Sprint("session-", process.PID), "status": "idle",
		"cwd": filepath.Join(h.dir, "api"), "entrypoint": "cli", "peerProtocol": 1, "messagingSocketPath": s.inboxPath,
	})
	testkit.Must(h, err)
	h.write(filepath.Join(h.dir, ".claude", "sessions", fmt.Sprint(process.PID, ".json")), string(record))
	return s
}

func (s *session) accept(inbox net.Listener) {
	for {
		conn, err := inbox.Accept()
		if err != nil {
			return
		}
		line, _ := bufio.NewReader(conn).ReadString('\n')
		if text := gjson.Get(line, "message.content"); text.Exists() {
			s.deliveries <- text.String()
		}
		_ = conn.Close()
	}
}

// run runs a command under the session, which must succeed.
func (s *session) run(command string) string {
	s.Helper()
	fmt.Fprintf(s.input, "echo '{}' | {\n%s\n} 2>&1; printf '\\0%%s\\n' $?\n", command)
	output, err := s.output.ReadString(0)
	testkit.Must(s, err)
	status, err := s.output.ReadString('\n')
	if status != "0\n" {
		s.Fatalf("%s\nexit status %s%s%v", command, status, output, err)
	}
	return output
}

// runUnasked runs a command that one of the rules in the settings allows.
func (s *session) runUnasked(command string) string {
	s.Helper()
	for _, rule := range gjson.Get(testkit.Read(s, s.settings), "permissions.allow").Array() {
		if strings.HasPrefix("Bash("+command, strings.TrimSuffix(rule.String(), "*)")) {
			return s.run(command)
		}
	}
	s.Fatalf("no rule allows %s", command)
	return ""
}

// hint returns the command in the last bracketed line that has a label.
func (s *session) hint(text, label string) string {
	s.Helper()
	found := regexp.MustCompile(`(?m)^\[`+label+`: (.*)\]$`).FindAllStringSubmatch(text, -1)
	if found == nil {
		s.Fatalf("no %s line in:\n%s", label, text)
	}
	return found[len(found)-1][1]
}

// converse requires the whole of what setup promises: the hook names the session, a message
// reaches it, it reads and replies without asking, and the reply comes back.
func (s *session) converse(text string) {
	s.Helper()
	hook := gjson.Get(testkit.Read(s, s.settings), "hooks.SessionStart.0.hooks.0.command").String()
	s.contains(s.run(hook), "claude-api")
	s.must("relay message dm send claude-api " + text + " --file " + s.settings)
	for message := ""; !strings.Contains(message, text); { // an older store may hold earlier ones
		select {
		case pointer := <-s.deliveries:
			message = s.runUnasked(s.hint(pointer, "read & reply"))
		case <-time.After(timeout):
			s.Fatal("nothing reached the session")
		}
		s.runUnasked(strings.Replace(s.hint(message, "reply"), "your reply", "re-"+text, 1))
	}
	s.contains(s.must("relay message inbox check"), "re-"+text)
}
