//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"agentrelay.invalid/relay/core/tools"
	"agentrelay.invalid/relay/core/verify/model"
)

// windowKind is one way in which a tool has windows.
type windowKind struct {
	tool, name string
	// setUp prepares the tool to be answered by answerQuestions, and returns the way to open a
	// window in the project. It runs before `relay init`.
	setUp func(*office) (open func() personAt)
}

// personAt is what a person does at one window.
type personAt struct {
	pid      int
	prompt   func(text string) // returns once the tool has taken it
	startNew func()            // such as /new
	close    func()
	terminal *os.File
	escape   string   // the keys that stop a turn, if one Esc does not
	noSignOf []string // "failure" or "Esc", if the tool hides it and its page of the docs says so
}

// windowKinds needs a row for every tool.
var windowKinds = []windowKind{
	{"claude", "terminal", claudeWindows},
	{"codex", "daemon", codexWindows},
	{"copilot", "terminal", copilotWindows},
	{"opencode", "1", openCodeWindows(openCodeVersion)},
	{"opencode", "2 service", openCodeWindows(openCode2Version)},
	{"pi", "terminal", piWindows},
	{"qwen", "terminal", qwenWindows},
	{"kilo", "terminal", openCodeWindows(kiloVersion)},
	{"omp", "terminal", ompWindows},
}

func TestANameBelongsToAWindow(t *testing.T) {
	for _, listed := range tools.All {
		if id := listed.Info().ID; !slices.ContainsFunc(windowKinds, func(kind windowKind) bool { return kind.tool == id }) {
			t.Errorf("%s has no row in windowKinds", id)
		}
	}
	for _, kind := range windowKinds {
		t.Run(kind.tool+" "+kind.name, func(t *testing.T) { kind.check(newOffice(t)) })
	}
}

func (kind windowKind) check(o *office) {
	open := kind.setUp(o)
	o.mustRelay("init", "--yes", "--tools", kind.tool)
	one, two := kind.tool+"-api", kind.tool+"-api-2"
	first := open()
	first.prompt("Call yourself Ann")
	o.awaitStatus(one, "idle")
	first.startNew()
	first.prompt("Call yourself Bob")
	o.exchange(one, "who", "Bob")

	second := open()
	second.prompt("Call yourself Cy")
	o.awaitStatus(two, "idle")
	second.startNew()
	second.prompt("Call yourself Dee")
	o.tellsApart(map[string]string{one: "Bob", two: "Dee"})

	// A suspended window keeps its name, also over a restart of the relay.
	must(o.t, syscall.Kill(second.pid, syscall.SIGSTOP))
	o.killRelay()
	o.dm(two, "who")
	must(o.t, syscall.Kill(second.pid, syscall.SIGCONT))
	if got := o.replyFrom(two); got != "Dee" {
		o.t.Errorf("after being suspended, %s answered %q", two, got)
	}

	o.awaitStatus(one, "idle")
	first.close()
	o.awaitStatus(one, "")
	o.refusedAsEnded(one)
	o.exchange(two, "who", "Dee")
	if extra := o.agent(kind.tool + "-api-3"); extra.Name != "" {
		o.t.Errorf("a conversation that was left has a name: %+v", extra)
	}
}

// refusedAsEnded sends to a session whose window has just closed.
func (o *office) refusedAsEnded(session string) {
	o.t.Helper()
	if got := o.relay("send", session, "ping"); got.exit != 1 || !strings.Contains(got.stderr, "has ended") {
		o.t.Errorf("sending to a closed window: %v", got)
	}
}

func claudeWindows(o *office) func() personAt {
	o.write(".claude/settings.json", "{}")
	return func() personAt {
		var heard journal
		c := o.launchClaude(o.claude(claudeProgram(o.t, newestClaude), heard.noting(answerQuestions)), ".claude")
		prompt := func(text string) { c.enter(text, func() bool { return strings.Contains(heard.String(), text) }) }
		return personAt{pid: c.state().PID, prompt: prompt, startNew: c.clear, close: c.stop, terminal: c.terminal}
	}
}

func codexWindows(o *office) func() personAt {
	var heard journal
	home := o.newCodexHome(heard.noting(answerQuestions))
	home.startDaemon()
	return func() personAt {
		w := o.openWindow("api", nil, home.codex.Program)
		w.await("Ask Codex")
		prompt := func(text string) {
			w.paste(text)
			o.pressUntil(w.terminal, "\r", "the model to hear "+text, func() bool { return strings.Contains(heard.String(), text) })
		}
		return personAt{pid: w.pid, prompt: prompt, startNew: func() { home.startNew(w.terminal) }, close: w.close, terminal: w.terminal}
	}
}

// holdRuns keeps Kilo from asking before the long command. Esc does not close its prompt.
var holdRuns = jsonObject{"permission": jsonObject{"bash": jsonObject{holdCommand: "allow"}}}

func openCodeWindows(version string, args ...string) func(*office) func() personAt {
	return func(o *office) func() personAt {
		openCode := o.setUpOpenCode(version, answerQuestions, holdRuns)
		return func() personAt {
			w := openCode.open("api", "", args...)
			return personAt{pid: w.pid, prompt: w.say, startNew: func() { w.press(newConversation, "Ask anything") }, close: w.close, terminal: w.terminal}
		}
	}
}

func piWindows(o *office) func() personAt {
	env := o.setUpPi(answerQuestions)
	return func() personAt {
		w := o.openWindow("api", env, toolProgram(o.t, "pi", piVersion))
		w.await("scripted")
		startNew := func() {
			w.paste("/new")
			w.press("\r", "New session")
		}
		return personAt{pid: w.pid, prompt: w.say, startNew: startNew, close: w.close, terminal: w.terminal}
	}
}

// noting returns a script that first writes down what the model is told.
func (j *journal) noting(script model.Script) model.Script {
	return func(c model.Conversation) model.Answer {
		fmt.Fprintln(j, c.Texts)
		return script(c)
	}
}
