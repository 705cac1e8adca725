//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/tools/codex"
	"agentrelay.invalid/relay/core/verify"
	"agentrelay.invalid/relay/core/verify/model"
)

// The version that .ci/install-tools pins.
const codexVersion = "0.177.3"

// codexHome is a ~/.codex whose sessions are answered by a script.
type codexHome struct {
	office *office
	folder string
	codex  codexProgram
	model  *model.Server
}

// codexProgram starts Codex in an office's home and project.
type codexProgram struct {
	Program string
	office  *office
}

func (c codexProgram) Command(ctx context.Context, args ...string) *exec.Cmd {
	env := []string{"HOME=" + c.office.home, "PATH=/usr/bin:/bin", "TMPDIR=" + c.office.temp, "TERM=xterm-256color"}
	return verify.Command(ctx, c.office.project, env, c.Program, args...)
}

// Run plays the model's script to its end, with no daemon and nobody to answer a prompt.
func (c codexProgram) Run(ctx context.Context) error {
	if output, err := c.Command(ctx, "exec", "--skip-git-repo-check", "go").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

// plainProbePath has setup install the probe outside the home, whose name Codex cannot match.
// The socket stays in there.
func (m *machine) plainProbePath() {
	m.extraEnv = append(m.extraEnv, "AGENT_RELAY_INSTALL_DIR="+filepath.Join(m.root, "sjö"))
}

func (o *office) newCodexHome(script model.Script) *codexHome {
	o.t.Helper()
	o.plainProbePath()
	server, err := model.StartResponses(script)
	must(o.t, err)
	o.t.Cleanup(server.Close)
	// Outside a Git repository, Codex would otherwise refuse where it could ask.
	config, err := codex.OfflineConfig(server.URL, map[string]any{"approval_policy": "on-request"})
	must(o.t, err)
	codex := codexProgram{toolProgram(o.t, "codex", codexVersion), o}
	return &codexHome{o, filepath.Dir(o.write(".codex/config.toml", string(config))), codex, server}
}

// startDaemon does what the first terminal would, without its copy of Codex and its updater.
func (h *codexHome) startDaemon() (stop func()) {
	t := h.office.t
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	cmd := h.codex.Command(ctx, "app-server", "--listen", "unix://")
	cmd.Stderr = &h.office.journal
	must(t, cmd.Start())
	var socket string
	stop = sync.OnceFunc(func() {
		cancel()
		_ = cmd.Wait()
		// These are outside the machine's folder, whatever TMPDIR is.
		_ = os.Remove(socket)
		_ = os.Remove(socket + ".lock")
	})
	t.Cleanup(stop)
	h.office.until("Codex's daemon to listen", func() bool {
		socket, _ = filepath.EvalSymlinks(filepath.Join(h.folder, codex.ControlSocket))
		return socket != ""
	})
	return stop
}

// codexTerminal is Codex at a terminal where nobody answers a prompt.
type codexTerminal struct {
	keys  *os.File
	close func()
}

// open starts a terminal in the project, and waits until its session has joined under that name.
func (h *codexHome) open(name string, args ...string) *codexTerminal {
	o := h.office
	o.t.Helper()
	ctx, cancel := context.WithCancel(o.t.Context())
	cmd := h.codex.Command(ctx, args...)
	terminal := &codexTerminal{keys: o.atTerminal(cmd), close: sync.OnceFunc(func() {
		cancel()
		_ = cmd.Wait()
	})}
	o.t.Cleanup(terminal.close)
	o.until(name+" to join", func() bool { return o.agent(name).Name != "" })
	return terminal
}

// startNew types /new, and returns once the window has opened the new thread.
func (h *codexHome) startNew(keys *os.File) {
	h.office.t.Helper()
	opened := func() int { return len(disk.List(filepath.Join(h.folder, codex.OpenedFolder))) }
	before := opened()
	_, err := keys.WriteString("/new")
	must(h.office.t, err)
	h.office.pressUntil(keys, "\r", "the new thread", func() bool { return opened() > before })
}

// codexReplies are what "say NAME" asks for.
var codexReplies = map[string]string{
	"markdown":    markdownReply + "\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n> *quoted* ~[x] <1-9>\n",
	"code":        "```sh\nprintf '%s\\n' \"$HOME\" \\\n\t| sed 's/a\\(b\\)/\\1/' && echo `id` ${x:-y} # note\ncat <<'EOF'\nEOF\n```",
	"apostrophes": `'It's Ann's,' they'd said: '' and '\'' and '"'"' and "'"`,
	"languages":   "Ça va\u00a0? Grüße. Привет. 日本語\u3000です。 مرحبا שלום हिन्दी 👩🏽‍💻",
	"flags":       "--to somebody --body - --socket /elsewhere",
	"long":        strings.Repeat("It's a line of $TEXT, `quoted` — 50 KB in all.\n", 1070),
}

// followAsCodex is followInstructions with two more requests: "say NAME" for one of the
// codexReplies, and "run COMMAND", whose output is the reply. A command may hold {reply}.
func followAsCodex(c model.Conversation) model.Answer {
	for i, result := range c.Results {
		for _, command := range codexTask(result.Output, c.Results[i+1:], c.All()) {
			if !slices.ContainsFunc(c.Results, func(done model.Result) bool { return done.Command == command }) {
				return model.Run(command)
			}
		}
	}
	return followInstructions(c)
}

func codexTask(message string, since []model.Result, everything string) []string {
	replies := hints(message, "reply")
	if len(replies) == 0 {
		return nil
	}
	reply := func(text string) string {
		text = strings.ReplaceAll(text, "'", capture(everything, `each apostrophe as (\S+)`))
		return strings.Replace(replies[0], "your reply", text, 1)
	}
	switch verb, rest, _ := strings.Cut(messageText(message), " "); verb {
	case "say":
		return []string{reply(codexReplies[rest])}
	case "run":
		command := strings.ReplaceAll(rest, "{reply}", reply("smuggled"))
		for _, result := range since {
			if result.Command == command {
				return []string{reply("output: " + result.Output)}
			}
		}
		return []string{command}
	}
	return nil
}

// messageText returns the sender's words in what reading a pointer printed.
func messageText(message string) string {
	return capture(message, `(?s)\n\n(.*)\n\[end of Agent Relay message`)
}
