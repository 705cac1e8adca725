//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/google/go-cmp/cmp"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/claude"
)

const handFormatted = `{
	"theme" : "dark",

	"permissions": {
		"allow": [ "Bash(git status)", "Bash(npm run test:*)",
		           "Read(~/notes/**)" ],
		"deny": []
	},
	"cleanupPeriodDays": 3.0e1,
	"companyAnnouncements": ["caf\u00e9 <open> & more"]
}`

func TestTheWizardSetsUpRealClaudeAndLeavesTheHomeAsFound(t *testing.T) {
	forEachClaude(t, func(t *testing.T, program string) {
		m := newMachine(t, "home")
		m.write(".claude/settings.json", handFormatted)
		socket := filepath.Join(m.home, "Library/Application Support/relay/relay.sock")
		must(t, os.MkdirAll(filepath.Dir(socket), 0o700))
		found := testkit.Snapshot(t, m.home)

		setup := m.wizard("init", "--socket", socket)
		setup.at("Which agents", "\r")
		setup.at("What sessions will do", "\r")
		setup.at("Every file that will change", "\r")
		setup.at("Your consent", "")
		found.Check(t, m.home)
		setup.at("", "y")
		setup.at("enter continue", "q")
		setup.finish()
		installed := testkit.Snapshot(t, m.home)

		ours := filepath.Join(m.home, ".agent-relay-setup")
		m.tryEveryRow(program, grant.Speller{Probe: host.ProbeIn(ours), Socket: socket})
		// What Claude Code keeps for itself is not ours to remove.
		for name := range testkit.Snapshot(t, m.home) {
			if path := filepath.Join(m.home, name); installed[name] == "" && !strings.HasPrefix(path, ours) {
				must(t, os.RemoveAll(path))
			}
		}

		uninstall := m.wizard("init", "--uninstall")
		uninstall.at("Every file that will change", "\r")
		uninstall.at("Your consent", "y")
		uninstall.at("relay is uninstalled", "\r")
		uninstall.finish()
		found.Check(t, m.home)
	})
}

func TestTheWizardProvesTheSetupAndPingsASessionThatAppears(t *testing.T) {
	o, program := newOffice(t), claudeProgram(t, newestClaude)
	o.extraEnv = []string{"PATH=" + filepath.Dir(program) + ":" + systemPath}
	setup := o.wizard("init")
	setup.at("Which agents", "\r\r\r")
	setup.at("Your consent", "y")
	setup.at("Proved", "\r")
	setup.at("No session yet", "")
	o.startClaude(program)
	setup.at("Ping claude-api", "j\r")
	setup.at("│ pong", "\r")
	setup.at("relay is set up", "\r")
	setup.finish()
}

// tryEveryRow has Claude Code try the trials with the installed probe, against a test server.
func (m *machine) tryEveryRow(program string, speller grant.Speller) {
	t, trials := m.t, claude.VerifyCases(speller)
	var arrived []string
	listener, err := net.Listen("unix", speller.Socket)
	must(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if !strings.HasPrefix(r.URL.Path, "/claude/") && r.URL.Path != "/preview" { // those are the hooks
			arrived = append(arrived, fmt.Sprintf("%s %s %s", r.Method, r.RequestURI, body))
		}
		fmt.Fprint(w, `{"ok":true,"data":{"text":"ping"}}`)
	})}}
	server.Start()

	var commands []string
	for _, row := range trials {
		commands = append(commands, row.Command)
	}
	for i, ran := range m.unprompted(program, commands...) {
		if ran != trials[i].MustRun {
			t.Errorf("%s: ran unprompted: %v", trials[i].Name, ran)
		}
	}
	server.Close()

	const reply = "POST /send?to=alice&reply_to=42 "
	want := []string{
		"GET /messages?ref=1a2b3c4d5e6f ",
		reply + "pong",
		reply + "it's one; two && $(echo three)",
		reply + "one\ntwo\n\nthree",
		"POST /send?channel=c&thread_id=1 pong",
		"POST /connect/send?to=alice pong",
		"POST /attachments/fetch?file_id=f1 ",
		"GET /agents ",
		reply + "Done.\n\n# Heading\n\nText.\n",
		reply + strings.Repeat("This sentence makes the reply long. ", 300),
		reply + "Prêt\u00a0? はい\u3000どうぞ",
	}
	if diff := cmp.Diff(want, arrived); diff != "" {
		t.Errorf("requests at the server (-want +got):\n%s", diff)
	}
}

// wizard is relay in a terminal of 80 by 24.
type wizard struct {
	t        *testing.T
	cmd      *exec.Cmd
	terminal *os.File
	output   chan []byte
}

func (m *machine) wizard(args ...string) wizard {
	cmd := m.command(args...)
	cmd.Env = append(cmd.Env, "TERM=xterm-256color", "NO_COLOR=1")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 80, Rows: 24})
	must(m.t, err)
	w := wizard{m.t, cmd, terminal, make(chan []byte, 1024)}
	m.t.Cleanup(func() { _ = cmd.Process.Kill(); _ = terminal.Close() })
	go func() {
		defer close(w.output)
		for {
			chunk := make([]byte, 4096)
			n, err := terminal.Read(chunk)
			if err != nil {
				return
			}
			w.output <- chunk[:n]
		}
	}()
	return w
}

// at waits for text to be drawn, and then presses keys.
func (w wizard) at(text, keys string) {
	w.t.Helper()
	if drawn, _ := w.read(func(drawn string) bool { return strings.Contains(drawn, text) }); !strings.Contains(drawn, text) {
		w.t.Fatalf("the wizard never showed %q, but:\n%q", text, drawn)
	}
	_, err := w.terminal.WriteString(keys)
	must(w.t, err)
}

// finish waits for exit status 0.
func (w wizard) finish() {
	w.t.Helper()
	if drawn, ended := w.read(func(string) bool { return false }); !ended {
		w.t.Fatalf("the wizard did not end, but showed:\n%q", drawn)
	}
	must(w.t, w.cmd.Wait())
}

func (w wizard) read(enough func(drawn string) bool) (drawn string, ended bool) {
	for patience := time.After(time.Minute); !enough(drawn); {
		select {
		case chunk, open := <-w.output:
			if !open {
				return drawn, true
			}
			drawn += string(chunk)
		case <-patience:
			return drawn, false
		}
	}
	return drawn, false
}
