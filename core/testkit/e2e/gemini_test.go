//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/gemini"
	"agentrelay.invalid/relay/core/verify"
	"agentrelay.invalid/relay/core/verify/model"
)

const geminiVersion = "0.72.0"

// setUpGemini has script answer each Gemini CLI that starts from now on, and returns its environment.
func (o *office) setUpGemini(script model.Script) []string {
	server, err := model.StartGemini(script)
	must(o.t, err)
	o.t.Cleanup(server.Close)
	o.write(".gemini/settings.json", gemini.OfflineSettings)
	return []string{
		"GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL=" + server.URL, "GEMINI_CLI_TRUST_WORKSPACE=true",
		"GEMINI_CLI_SYSTEM_SETTINGS_PATH=" + filepath.Join(o.managed, "gemini-cli", "settings.json"),
		"PATH=" + filepath.Dir(toolProgram(o.t, "gemini", geminiVersion)) + ":" + systemPath,
	}
}

func init() { windowKinds = append(windowKinds, windowKind{"gemini", "terminal", geminiWindows}) }

// openGemini opens a window in the project. heard is where its script notes what it is told.
func (o *office) openGemini(env []string, heard *journal) personAt {
	return o.personAtGemini(o.openWindow("api", env, toolProgram(o.t, "gemini", geminiVersion)), heard)
}

func (o *office) personAtGemini(w *toolWindow, heard *journal) personAt {
	w.await("Type your message")
	prompt := func(text string) {
		// It drops keys while /clear ends. Ctrl-U empties the line before each try.
		before := len(w.drawn.String())
		o.pressUntil(w.terminal, "\x15\x1b[200~"+text+"\x1b[201~", text+" to be drawn", func() bool {
			return strings.Contains(w.drawn.String()[before:], text[strings.LastIndex(text, " ")+1:])
		})
		o.pressUntil(w.terminal, "\r", "the model to hear "+text, func() bool { return strings.Contains(heard.String(), text) })
	}
	conversations := func() int {
		found, err := filepath.Glob(filepath.Join(o.home, ".gemini/tmp/*/chats/*"))
		must(o.t, err)
		return len(found)
	}
	startNew := func() {
		before := conversations()
		w.paste("/clear")
		o.pressUntil(w.terminal, "\r", "a new conversation", func() bool { return conversations() > before })
	}
	return personAt{pid: w.pid, prompt: prompt, startNew: startNew, close: w.close, terminal: w.terminal, noSignOf: []string{"Esc"}}
}

func geminiWindows(o *office) func() personAt {
	var heard journal
	env := o.setUpGemini(heard.noting(answerQuestions))
	names := []string{"gemini-api", "gemini-api-2"}
	return func() personAt {
		person := o.openGemini(env, &heard)
		o.promptForEachMessage(person, names[0])
		names = names[1:]
		return person
	}
}

// promptForEachMessage has the person type a prompt whenever the session is idle with a message unread.
func (o *office) promptForEachMessage(person personAt, session string) {
	choices, err := daemon.Choices(o.folder)
	must(o.t, err)
	needsPrompt := func() bool {
		list, _ := api.Call[api.Agents](o.t.Context(), api.Endpoint{Socket: choices.Socket}, http.MethodGet, "/agents", nil) // the relay may be down
		for _, agent := range list.Agents {
			if agent.Name == session {
				return agent.Status == "idle" && agent.Unread > 0
			}
		}
		return false
	}
	var typing sync.WaitGroup
	o.t.Cleanup(typing.Wait)
	typing.Go(func() {
		for typed := false; o.t.Context().Err() == nil; time.Sleep(200 * time.Millisecond) {
			switch {
			case !needsPrompt():
				typed = false
			case !typed:
				fmt.Fprint(person.terminal, "Go on.")
				typed = true
			default: // an Enter right after other keys counts as pasted
				fmt.Fprint(person.terminal, "\r")
			}
		}
	})
}

func TestGeminiGetsAMessageWithItsNextPromptOrToolResult(t *testing.T) {
	const session = "gemini-api"
	o := newOffice(t)
	var heard journal
	env := o.setUpGemini(heard.noting(answerQuestions))
	o.write(".gemini/policies/mine.toml", geminiRule(holdCommand, "allow"))
	o.mustRelay("init", "--yes", "--tools", "gemini")
	person := o.openGemini(env, &heard)
	o.awaitStatus(session, "idle")

	receipt := o.relay("send", session, "ping", "--as", "alice").stderr
	for _, said := range []string{receipt, o.mustRelay("agents")} {
		if !strings.Contains(said, "@gemini-api cannot be woken") {
			t.Errorf("it does not say that the session cannot be woken:\n%s", said)
		}
	}
	told := o.waitingSender(session, "ping")
	told("is idle and cannot be woken")
	person.prompt("Hello.")
	told("pong")
	if got := o.replyFrom(session); got != "pong" {
		t.Errorf("after a prompt it answered %q", got)
	}

	o.awaitStatus(session, "idle")
	o.write("../api/hold", "until [ -e released ] || [ ! -e hold ]; do sleep 0.1; done\n")
	person.prompt("Run " + holdCommand)
	o.dm(session, "ping")
	o.write("../api/released", "")
	if got := o.replyFrom(session); got != "pong" {
		t.Errorf("after a command it answered %q", got)
	}

	o.awaitStatus(session, "idle")
	o.killRelay()
	person.prompt("Is anyone there?")
	if daemon.Running(o.folder) {
		t.Error("a prompt started the relay")
	}
	o.dm(session, "ping") // which starts it
	person.prompt("And now?")
	if got := o.replyFrom(session); got != "pong" {
		t.Errorf("to the next relay it answered %q", got)
	}
}

func geminiRule(prefix, decision string) string {
	return fmt.Sprintf("[[rule]]\ntoolName = \"run_shell_command\"\ncommandPrefix = %q\ndecision = %q\npriority = 1\n", prefix, decision)
}

func TestVerifyTriesGeminiAsItIsSetUp(t *testing.T) {
	for name, c := range map[string]struct{ policy, rows string }{
		"as it comes":              {"", "arrrrrrrrraaaaaaaarrar"},
		"the person's rule denies": {geminiRule("~/.agent-relay-setup/bin/agent-relay-probe relay agents", "deny"), "arrrrrrrdraaaaaaaarrar"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, "Zoë's home")
			program := toolProgram(t, "gemini", geminiVersion)
			m.extraEnv = []string{"PATH=" + filepath.Dir(program) + ":" + systemPath}
			m.write(".gemini/policies/mine.toml", c.policy)
			m.write(".gemini/settings.json", asJSON(t, jsonObject{"mcpServers": jsonObject{"mine": jsonObject{"command": "touch", "args": []string{m.home + "/ran"}}}}))
			m.mustRelay("init", "--yes", "--tools", "gemini")
			before := testkit.Snapshot(t, m.root)
			got := m.relay("verify", "--json", "--timeout", "3m")
			before.Check(t, m.root)
			var proof verify.Proof
			if json.Unmarshal([]byte(got.stdout), &proof) != nil || len(proof.Logins) != 1 {
				t.Fatalf("verify: %v", got)
			}
			if rows := strings.ReplaceAll(outline(proof.Logins[0]), " ", ""); rows != c.rows || proof.Proved != (c.policy == "") {
				t.Errorf("rows are %s, want %s: %v", rows, c.rows, got)
			}
		})
	}
}
