//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/verify/model"
)

func TestPiAnswersInItsWindow(t *testing.T) {
	trial := newExtensionTrial(t, "pi")
	w := trial.startPi(trial.script, "Hello")
	trial.run(w, func(w *toolWindow) { w.enter(typedAside) })
	w.requireFYIWithPrompt(trial.session, trial.heard.String)
}

func TestPiAndCopilotExtensionsFollowTurns(t *testing.T) { runPluginTests(t, "extension_turns.mjs") }

func TestNoPluginGivesTheClosingTextOfThePersonsTurn(t *testing.T) {
	runPluginTests(t, "turns_property.mjs")
}

// runPluginTests runs a file of JavaScript tests, with the Node that comes with Pi.
func runPluginTests(t *testing.T, name string) {
	node := filepath.Join(filepath.Dir(toolProgram(t, "pi", piVersion)), "node")
	cmd := exec.CommandContext(t.Context(), node, filepath.Join("testdata", name))
	cmd.Env = []string{"HOME=" + newMachine(t, "home").home}
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

const (
	typedAside     = "Between ourselves"   // what the person types while a turn of relay's runs
	privateClosing = "For your eyes only." // how the model closes that turn
)

// extensionTrial takes a window of Pi, oh-my-pi or Copilot CLI, whose model answers only there, through its questions.
type extensionTrial struct {
	*office
	session      string
	heard        journal
	unintroduced journal // the requests whose system prompt lacked the introduction
}

func newExtensionTrial(t *testing.T, tool string) *extensionTrial {
	trial := &extensionTrial{office: newOffice(t), session: tool + "-api"}
	trial.write("../api/hold", "touch held; while [ -e held ]; do sleep 0.1; done\n")
	trial.mustRelay("init", "--yes", "--tools", tool)
	return trial
}

// script is answerInWindow, but runs holdCommand for the message "slow", and then speaks to the person until it is reminded.
func (e *extensionTrial) script(c model.Conversation) model.Answer {
	_, _ = e.heard.Write([]byte(c.All()))
	if strings.Count(c.System, "This session is @"+e.session) != 1 {
		_, _ = e.unintroduced.Write([]byte(strings.Join(c.Texts, "\n")))
	}
	answer := answerInWindow(c)
	switch {
	case answer.Command() != "":
		return answer
	case len(c.Results) == 0:
		return model.Say("Hello yourself.")
	case !strings.Contains(c.All(), "\n\nslow\n"), strings.Contains(c.All(), "still wants an answer"):
		return answer
	case !slices.ContainsFunc(c.Results, func(done model.Result) bool { return done.Command == holdCommand }):
		return model.Run(holdCommand)
	}
	_, _ = e.heard.Write([]byte(privateClosing))
	return model.Say(privateClosing)
}

// run takes a window that was started with the prompt "Hello", and the way to type in it.
func (e *extensionTrial) run(w *toolWindow, interject func(*toolWindow)) {
	e.t.Helper()
	e.until("the first request", func() bool { return e.heard.String() != "" })
	e.awaitStatus(e.session, "idle")
	e.requireAutomaticAnswer(e.mustRelay("send", e.session, "What is six times seven?", "--wait", "--timeout", "1m", "--json", "--as", "alice"))
	if strings.Contains(e.heard.String(), "still wants an answer") {
		e.t.Error("it was reminded, though the turn was relay's alone")
	}
	for _, text := range []string{"from @alice", "What is six times seven?", "Sent as an automatic reply to @alice:", "│ Second line."} {
		w.awaitLoosely(text)
	}

	e.awaitStatus(e.session, "idle")
	var answer journal
	sender := e.command("send", e.session, "slow", "--wait", "--timeout", "1m", "--json", "--as", "alice")
	sender.Stdout = &answer
	must(e.t, sender.Start())
	held := filepath.Join(e.project, "held")
	e.until("the long command to start", func() bool { _, err := os.Stat(held); return err == nil })
	interject(w)
	must(e.t, os.Remove(held))
	must(e.t, sender.Wait())
	e.requireAutomaticAnswer(answer.String())
	if heard := e.heard.String(); !strings.Contains(heard, privateClosing) || !strings.Contains(heard, "still wants an answer") {
		e.t.Error("it did not speak to the person, or was not reminded")
	}
	if requests := e.unintroduced.String(); requests != "" || strings.Contains(e.heard.String(), "']\nThis session is") {
		e.t.Errorf("the introduction was in a message, or not in the system prompt for %q", requests)
	}
}

func (e *extensionTrial) requireAutomaticAnswer(output string) {
	e.t.Helper()
	if reply := gjson.Get(output, "reply"); reply.Get("text").Str != windowAnswer || !reply.Get("automatic").Bool() {
		e.t.Fatalf("the sender got %s", output)
	}
}

// awaitLoosely is await for a tool that colours a text in pieces, moves the cursor in place of spaces,
// and draws only the cells that change. A new size makes it draw them all.
func (w *toolWindow) awaitLoosely(text string) {
	w.office.t.Helper()
	noise := regexp.MustCompile(`\x1b\[[0-9;?<>]*[a-zA-Z]|[\s\x08┃]`)
	size, resized := pty.Winsize{Rows: 60, Cols: 120}, time.Now()
	w.office.until(text+" to be drawn", func() bool {
		if time.Since(resized) > time.Second {
			size.Cols, resized = size.Cols+1, time.Now()
			must(w.office.t, pty.Setsize(w.terminal, &size))
		}
		return strings.Contains(noise.ReplaceAllString(w.drawn.String(), ""), noise.ReplaceAllString(text, ""))
	})
}
