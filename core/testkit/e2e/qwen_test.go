//go:build e2e

package e2e

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/qwen"
	"agentrelay.invalid/relay/core/verify/model"
)

// qwenVersion is the one that .ci/install-tools pins.
const qwenVersion = "0.24.4"

// qwenSetup describes Qwen Code on the office's machine.
type qwenSetup struct {
	office  *office
	program string
	env     []string
}

// setUpQwen has script answer Qwen Code, which is in its default mode, auto.
func (o *office) setUpQwen(script model.Script) qwenSetup {
	server, err := model.StartChat(script)
	must(o.t, err)
	o.t.Cleanup(server.Close)
	o.write(".qwen/settings.json", qwen.OfflineSettings)
	program := toolProgram(o.t, "qwen", qwenVersion)
	env := qwen.OfflineEnv(server.URL, filepath.Join(o.managed, "qwen-code"))
	return qwenSetup{o, program, append(env, "PATH="+filepath.Dir(program)+":"+systemPath, "LANG=C.UTF-8")}
}

// set changes one of the person's settings.
func (q qwenSetup) set(key string, value any) {
	settings, err := sjson.Set(testkit.Read(q.office.t, filepath.Join(q.office.home, ".qwen/settings.json")), key, value)
	must(q.office.t, err)
	q.office.write(".qwen/settings.json", settings)
}

func (q qwenSetup) open() *toolWindow {
	w := q.office.openWindow("api", q.env, q.program)
	w.await("Type your message")
	return w
}

func askingQwen(o *office, _, shell string, script model.Script) func() {
	q := o.setUpQwen(script)
	q.env = append(q.env, "SHELL="+shell)
	return func() { q.playTurn() }
}

// playTurn runs one turn, in which nobody answers a prompt.
func (q qwenSetup) playTurn(args ...string) {
	o := q.office
	ctx, cancel := context.WithTimeout(o.t.Context(), corpusTimeout)
	defer cancel()
	must(o.t, qwen.PlayTurn(ctx, o.project, append(o.env(), q.env...), q.program, args...))
}

func qwenHints(s grant.Speller) grant.Speller {
	s.Plain = true
	return s
}

func qwenWindows(o *office) func() personAt {
	var heard journal
	q := o.setUpQwen(heard.noting(answerQuestions))
	q.set("tools.approvalMode", "default")
	return func() personAt {
		w := q.open()
		prompt := func(text string) {
			w.paste(text)
			o.pressUntil(w.terminal, "\r", "the model to hear "+text, func() bool { return strings.Contains(heard.String(), text) })
		}
		startNew := func() {
			before := q.conversations()
			w.paste("/clear")
			o.pressUntil(w.terminal, "\r", "a new conversation", func() bool { return q.conversations() != before })
		}
		// The program that was started only waits for the one that draws the window.
		closeWindow := func() {
			w.close()
			o.until("the window's processes to end", func() bool { return syscall.Kill(-w.pid, 0) != nil })
		}
		return personAt{pid: -w.pid, prompt: prompt, startNew: startNew, close: closeWindow, terminal: w.terminal}
	}
}

// conversations returns the ids of those that are on screen.
func (q qwenSetup) conversations() (ids string) {
	records, _ := filepath.Glob(filepath.Join(q.office.home, ".qwen/sessions/*.json"))
	for _, record := range records {
		text, _ := os.ReadFile(record) // it is being replaced
		ids += gjson.GetBytes(text, "sessionId").Str
	}
	return ids
}
