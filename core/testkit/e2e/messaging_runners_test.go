//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/claude"
)

// messagingTimeout is for what takes seconds on an idle machine.
const messagingTimeout = 90 * time.Second

// office is a machine on which sessions run. When its test fails, it shows what they did.
type office struct {
	*machine
	folder  host.Folder
	journal journal
}

// journal is a buffer that several processes write to.
type journal struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (j *journal) Write(data []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.Write(data)
}

func (j *journal) String() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.String()
}

func newOffice(t *testing.T) *office { return newOfficeAt(t, "o'neil home") }

func newOfficeAt(t *testing.T, homeName string) *office {
	o := &office{machine: newMachine(t, homeName)}
	o.folder = host.FolderOf(host.Host{Env: o.env()})
	t.Cleanup(func() {
		if t.Failed() {
			text := regexp.MustCompile(`(\x1b\[[0-9;?<>]*[a-zA-Z]|\r)+`).ReplaceAllString(o.journal.String(), " ")
			t.Logf("the sessions' last output:\n%s", text[max(0, len(text)-6000):])
		}
		must(t, daemon.Stop(o.folder, nil))
	})
	return o
}

func (o *office) until(what string, done func() bool) {
	o.t.Helper()
	for start := time.Now(); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Since(start) > messagingTimeout {
			o.t.Fatalf("still waiting for %s", what)
		}
	}
}

// pressUntil repeats a key until it has had its effect. Tools ignore keys just as a prompt appears.
func (o *office) pressUntil(terminal *os.File, key, what string, done func() bool) {
	o.t.Helper()
	const repeatAfter = 2 * time.Second
	var pressed time.Time
	o.until(what, func() bool {
		if done() {
			return true
		}
		if time.Since(pressed) > repeatAfter {
			_, err := terminal.WriteString(key)
			must(o.t, err)
			pressed = time.Now()
		}
		return false
	})
}

// atTerminal starts a program at a terminal whose output goes in the journal.
func (o *office) atTerminal(cmd *exec.Cmd) *os.File {
	o.t.Helper()
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 120})
	must(o.t, err)
	o.t.Cleanup(func() { _ = terminal.Close() })
	go io.Copy(&o.journal, terminal) //nolint:errcheck // until the terminal closes
	return terminal
}

// interactiveClaude is Claude Code at a terminal where nobody answers a prompt.
type interactiveClaude struct {
	office   *office
	terminal *os.File
	record   string
	stop     func()
}

func (o *office) startClaude(program string, args ...string) *interactiveClaude {
	o.t.Helper()
	return o.launchClaude(o.claude(program, followInstructions), ".claude", args...)
}

// launchClaude starts a session of the login that has a folder under the home.
func (o *office) launchClaude(claudeWindow claude.Offline, login string, args ...string) *interactiveClaude {
	o.t.Helper()
	claudeWindow.ExtraEnv = append(claudeWindow.ExtraEnv, "TERM=xterm-256color", "AGENT_RELAY_MANAGED_SETTINGS_DIR="+o.managed)
	noDialogs, err := json.Marshal(map[string]any{
		"hasCompletedOnboarding": true,
		"customApiKeyResponses":  map[string]any{"approved": []string{claude.OfflineAPIKey}},
		"projects":               map[string]any{claudeWindow.WorkDir: map[string]any{"hasTrustDialogAccepted": true}},
	})
	must(o.t, err)
	state := ".claude.json"
	if login != ".claude" {
		state = filepath.Join(login, state)
		claudeWindow.ExtraEnv = append(claudeWindow.ExtraEnv, "CLAUDE_CONFIG_DIR="+filepath.Join(o.home, login))
	}
	o.write(state, string(noDialogs))
	ctx, cancel := context.WithCancel(o.t.Context())
	cmd := claudeWindow.Command(ctx, args...)
	c := &interactiveClaude{office: o, terminal: o.atTerminal(cmd), stop: sync.OnceFunc(func() {
		cancel()
		_ = cmd.Wait()
	})}
	o.t.Cleanup(c.stop)
	c.record = filepath.Join(o.home, login, "sessions", fmt.Sprint(cmd.Process.Pid, ".json"))
	o.until("Claude Code to start", func() bool { return c.state().SessionID != "" })
	return c
}

func (c *interactiveClaude) state() (record struct {
	SessionID, Status string
	PID               int
},
) {
	data, _ := os.ReadFile(c.record)
	_ = json.Unmarshal(data, &record) // absent or half written: the caller asks again
	return record
}

// enter types a line once the session is idle, and returns as soon as it has had its effect.
func (c *interactiveClaude) enter(line string, done func() bool) {
	c.office.t.Helper()
	c.office.until("Claude Code to be idle", func() bool { return c.state().Status == "idle" })
	_, err := c.terminal.WriteString(line)
	must(c.office.t, err)
	c.office.until("the effect of "+line, func() bool {
		if done() {
			return true
		}
		_, err := c.terminal.WriteString("\r") // one that follows the text too closely counts as pasted
		must(c.office.t, err)
		return false
	})
}

func (c *interactiveClaude) clear() {
	c.office.t.Helper()
	before := c.state().SessionID
	c.enter("/clear", func() bool {
		now := c.state().SessionID
		return now != before && now != ""
	})
}

// quit ends a session that has answered a message, and returns the id that resumes it.
func (c *interactiveClaude) quit() string {
	c.office.t.Helper()
	session := c.state().SessionID
	c.office.until("a transcript to resume", func() bool {
		transcripts, _ := filepath.Glob(filepath.Join(filepath.Dir(c.record), "..", "projects", "*", session+".jsonl"))
		return len(transcripts) > 0 && strings.Contains(testkit.Read(c.office.t, transcripts[0]), "Done.")
	})
	c.stop()
	return session
}

// openCode prepares OpenCode to be answered by the scripted model. Ending the test ends it.
func (o *office) openCode(permission any, args ...string) *exec.Cmd {
	o.t.Helper()
	config := map[string]any{
		"model": "anthropic/claude-sonnet-4-5",
		"provider": map[string]any{"anthropic": map[string]any{
			"options": map[string]string{"baseURL": startModel(o.t, followInstructions) + "/v1", "apiKey": "dummy"},
		}},
	}
	if permission != nil {
		config["permission"] = permission
	}
	content, err := json.Marshal(config)
	must(o.t, err)
	// Without this folder, OpenCode waits over a minute for npm.
	must(o.t, os.MkdirAll(filepath.Join(o.home, ".config", "opencode", "node_modules"), 0o700))

	cmd := exec.CommandContext(o.t.Context(), openCodeProgram(o.t), args...)
	cmd.Dir = o.project
	cmd.Env = append(o.env(), "TERM=xterm-256color", "OPENCODE_CONFIG_CONTENT="+string(content), "npm_config_offline=true",
		"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1")
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setsid: true}, time.Second
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	o.t.Cleanup(func() { _ = cmd.Wait() })
	return cmd
}

// openCodeServer is `opencode serve`, where nobody answers a prompt.
type openCodeServer struct {
	office *office
	url    string
}

func (o *office) startOpenCode(permission any) *openCodeServer {
	o.t.Helper()
	var output journal
	cmd := o.openCode(permission, "serve", "--hostname", "127.0.0.1", "--port", "0")
	cmd.Stdout, cmd.Stderr = &output, &o.journal
	must(o.t, cmd.Start())
	listening := regexp.MustCompile(`listening on (http://127\.0\.0\.1:\d+)\s`)
	o.until("OpenCode to listen", func() bool { return listening.MatchString(output.String()) })
	return &openCodeServer{o, listening.FindStringSubmatch(output.String())[1]}
}

func (s *openCodeServer) call(method, path, body string, into any) {
	t := s.office.t
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), messagingTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, s.url+path, strings.NewReader(body))
	must(t, err)
	request.Header.Set("Content-Type", "application/json")
	// OpenCode drops a connection that is idle for six seconds, and net/http does not resend a
	// POST that meets the drop. So no connection is used twice.
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	must(t, err)
	if response.StatusCode != http.StatusOK || json.Unmarshal(answer, &into) != nil {
		t.Fatalf("%s %s: %s: %s", method, path, response.Status, answer)
	}
}

// newSession returns the session's path in OpenCode's API.
func (s *openCodeServer) newSession() string {
	var session struct{ ID string }
	s.call(http.MethodPost, "/session", "{}", &session)
	return "/session/" + session.ID
}

// prompt is the person typing, and returns when the turn is over.
func (s *openCodeServer) prompt(session, agent, text string) {
	body, err := json.Marshal(map[string]any{"agent": agent, "parts": []any{map[string]string{"type": "text", "text": text}}})
	must(s.office.t, err)
	s.call(http.MethodPost, session+"/message", string(body), nil)
}
