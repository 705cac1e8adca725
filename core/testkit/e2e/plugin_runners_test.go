//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"

	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/verify/model"
)

// The versions that .ci/install-tools pins.
const (
	openCode2Version = "2.2.5"
	piVersion        = "1.10.0"
	kiloVersion      = "7.7.9"
)

// toolWindow is a tool at a terminal where nobody answers a prompt.
type toolWindow struct {
	office   *office
	pid      int
	terminal *os.File
	drawn    journal
	close    func() // as closing the terminal does
}

// openWindow starts a tool in a folder beside the project, or in the project itself with "api".
func (o *office) openWindow(folder string, env []string, program string, args ...string) *toolWindow {
	o.t.Helper()
	ctx, cancel := context.WithCancel(o.t.Context())
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = filepath.Join(o.root, folder)
	must(o.t, os.MkdirAll(cmd.Dir, 0o700))
	cmd.Env = append(append(o.env(), "TERM=xterm-256color"), env...)
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGHUP) }
	cmd.WaitDelay = 5 * time.Second

	w := &toolWindow{office: o}
	var err error
	w.terminal, err = pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 120})
	must(o.t, err)
	w.pid = cmd.Process.Pid
	go io.Copy(io.MultiWriter(&w.drawn, &o.journal), w.terminal) //nolint:errcheck // until the terminal closes
	w.close = sync.OnceFunc(func() {
		cancel()
		_ = cmd.Wait()
		_ = w.terminal.Close()
	})
	o.t.Cleanup(w.close)
	return w
}

// press types keys, and waits until the tool draws the text that shows it has taken them.
func (w *toolWindow) press(keys, shows string) {
	w.office.t.Helper()
	before := len(w.drawn.String())
	_, err := w.terminal.WriteString(keys)
	must(w.office.t, err)
	w.office.until(fmt.Sprintf("%q after the keys %q", shows, keys), func() bool {
		return strings.Contains(w.drawn.String()[before:], shows)
	})
}

// await returns once the tool has drawn text, at any time since it started.
func (w *toolWindow) await(text string) {
	w.office.t.Helper()
	w.office.until(text+" to be drawn", func() bool { return strings.Contains(w.drawn.String(), text) })
}

// paste fills in the prompt. Unlike typed text, it is drawn in one piece.
func (w *toolWindow) paste(text string) {
	w.office.t.Helper()
	words := strings.Fields(text)
	w.press("\x1b[200~"+text+"\x1b[201~", words[len(words)-1])
}

// enter submits a prompt.
func (w *toolWindow) enter(text string) {
	w.office.t.Helper()
	w.paste(text)
	w.press("\r", "")
}

// say submits a prompt, and returns once the model has answered it.
func (w *toolWindow) say(text string) {
	w.office.t.Helper()
	w.paste(text)
	w.press("\r", "Done.")
}

// openCodeSetup describes OpenCode of either version on the office's machine.
type openCodeSetup struct {
	office  *office
	program string
	env     []string
}

// setUpOpenCode has script answer OpenCode, with settings on top of those that keep it offline.
// Kilo is built on OpenCode 1, and its version stands for it.
func (o *office) setUpOpenCode(version string, script model.Script, settings map[string]any) openCodeSetup {
	o.t.Helper()
	name := "opencode"
	if version == kiloVersion {
		name = "kilo"
	}
	config := map[string]any{
		"model": "anthropic/claude-sonnet-4-5",
		"provider": map[string]any{"anthropic": map[string]any{
			"options": map[string]string{"baseURL": startModel(o.t, script) + "/v1", "apiKey": "dummy"},
		}},
	}
	maps.Copy(config, settings)
	// Without this folder, OpenCode 1 waits over a minute for npm.
	must(o.t, os.MkdirAll(filepath.Join(o.home, ".config", name, "node_modules"), 0o700))
	if version == openCode2Version {
		o.ownOpenCodeService()
	}
	prefix := strings.ToUpper(name)
	return openCodeSetup{o, toolProgram(o.t, name, version), []string{
		prefix + "_CONFIG_CONTENT=" + asJSON(o.t, config), "npm_config_offline=true",
		prefix + "_DISABLE_AUTOUPDATE=1", prefix + "_DISABLE_MODELS_FETCH=1", prefix + "_DISABLE_LSP_DOWNLOAD=1",
	}}
}

// ownOpenCodeService keeps OpenCode 2's background service off its usual port, where the
// developer's own may be, and ends it with the test.
func (o *office) ownOpenCodeService() {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(o.t, err)
	must(o.t, free.Close())
	o.write(".config/opencode/service.json", fmt.Sprintf(`{"port": %d, "password": "for-tests"}`, free.Addr().(*net.TCPAddr).Port))
	o.t.Cleanup(func() {
		var service struct{ PID int }
		data, _ := os.ReadFile(filepath.Join(o.home, ".local", "state", "opencode", "service.json"))
		if json.Unmarshal(data, &service) != nil {
			return // it never started
		}
		if process, running := proc.Find(service.PID); running {
			must(o.t, syscall.Kill(service.PID, syscall.SIGKILL))
			o.until("OpenCode's service to end", func() bool { return !process.Alive() })
		}
	})
}

// open starts a window and types its first prompt, which makes it join.
func (s openCodeSetup) open(folder, prompt string, args ...string) *toolWindow {
	s.office.t.Helper()
	w := s.office.openWindow(folder, s.env, s.program, args...)
	w.await("Sonnet") // the model's name comes last
	if prompt != "" {
		w.enter(prompt)
	}
	return w
}

// run runs one of OpenCode's commands in the project, and returns what it prints.
func (s openCodeSetup) run(args ...string) string {
	t := s.office.t
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), messagingTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, s.program, args...)
	cmd.Dir = s.office.project
	cmd.Env = append(s.office.env(), s.env...)
	cmd.Stderr = &s.office.journal
	output, err := cmd.Output()
	must(t, err)
	return string(output)
}

// startOpenCode2 opens a window on the background service, which joins as opencode-api.
func (o *office) startOpenCode2(script model.Script) *toolWindow {
	o.t.Helper()
	return o.setUpOpenCode(openCode2Version, script, nil).open("api", "Hello.")
}

// startPi opens Pi in the project, where it joins as pi-api.
func (o *office) startPi(script model.Script, args ...string) *toolWindow {
	o.t.Helper()
	return o.openWindow("api", o.setUpPi(script), toolProgram(o.t, "pi", piVersion), args...)
}

// setUpPi has script answer each Pi that starts from now on, and returns its environment.
func (o *office) setUpPi(script model.Script) []string {
	o.t.Helper()
	o.write(".pi/agent/models.json", asJSON(o.t, map[string]any{"providers": map[string]any{"scripted": map[string]any{
		"baseUrl": startModel(o.t, script), "api": "anthropic-messages", "apiKey": "dummy",
		"models": []any{map[string]string{"id": "scripted"}},
	}}}))
	withNode := filepath.Dir(toolProgram(o.t, "pi", piVersion))
	return []string{"PI_OFFLINE=1", "PATH=" + withNode + ":" + systemPath}
}
