//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/verify/model"
)

const geminiSession = "gemini-api"

// geminiReader is a model that reads each message, fetches its attachments, and keeps the outputs.
type geminiReader struct {
	mu      sync.Mutex
	outputs []string
}

func (r *geminiReader) script(c model.Conversation) model.Answer {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.outputs = nil
	next := hints(strings.Join(c.Texts, "\n"), "read & reply")
	for _, result := range c.Results {
		r.outputs = append(r.outputs, result.Output)
		next = append(next, hints(result.Output, "attachment")...)
	}
	for _, command := range next {
		if !slices.ContainsFunc(c.Results, func(done model.Result) bool { return done.Command == command }) {
			return model.Run(command)
		}
	}
	if strings.Contains(c.Texts[len(c.Texts)-1], "Ask me") {
		return model.Call("ask_user", jsonObject{"questions": []jsonObject{{"question": "Shall I?", "header": "Go", "type": "yesno"}}})
	}
	return model.Say("Done.")
}

// wasShown reports whether an output holds a text, inside the tags that mark it as untrusted.
func (r *geminiReader) wasShown(text string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.outputs, func(output string) bool {
		marked, _, closed := strings.Cut(output, "</untrusted_context>")
		return closed && strings.HasPrefix(marked, "<untrusted_context>") && strings.Contains(marked, text)
	})
}

func (o *office) awaitGeminiUnread(count int) {
	o.t.Helper()
	o.until(fmt.Sprintf("%s to be idle with %d unread", geminiSession, count), func() bool {
		agent := o.agent(geminiSession)
		return agent.Status == "idle" && agent.Unread == count
	})
}

func TestGeminiIsShownTheExactTextInItsDefaultShell(t *testing.T) {
	o := newOffice(t)
	var heard journal
	var reader geminiReader
	env := o.setUpGemini(heard.noting(reader.script))
	o.mustRelay("init", "--yes", "--tools", "gemini")
	person := o.openGemini(env, &heard)
	o.awaitStatus(geminiSession, "idle")

	wide := "x" + strings.Repeat("語 語語", 700)
	texts := []string{"plain words", "all:\n\tcc -o <out> a.c  \n" + wide, strings.Repeat("a\tb\n", 2500) + "the end"}
	o.dm(geminiSession, texts[0], "--file", o.write("wide.txt", wide))
	o.dm(geminiSession, texts[1])
	o.dm(geminiSession, texts[2])
	person.prompt("Hello.")
	for _, text := range append(texts, `"text":"`+wide+`"`) {
		o.until(fmt.Sprintf("the model to be shown %.30q", text), func() bool { return reader.wasShown(text) })
	}
	o.awaitGeminiUnread(0)
	if copies, _ := filepath.Glob(filepath.Join(o.home, ".gemini/tmp/*/agent-relay-*")); len(copies) > 0 {
		t.Errorf("copies are left: %q", copies)
	}

	// One keypress could free it, and nothing would show.
	o.awaitRights(geminiSession, api.UnknownRights)
	person.prompt("Ask me something.")
	o.awaitStatus(geminiSession, "waiting")
}

func TestGeminiUnderStrictSettings(t *testing.T) {
	o := newOffice(t)
	var heard journal
	var reader geminiReader
	env := o.setUpGemini(heard.noting(reader.script))
	o.setGemini("security.disableYoloMode", true)
	o.setGemini("tools.exclude", []string{"read_file"})
	o.mustRelay("init", "--yes", "--tools", "gemini")
	person := o.openGemini(env, &heard)
	o.awaitRights(geminiSession, api.Confined)
	o.pressUntil(person.terminal, "\x19", "Ctrl+Y to be refused", func() bool { return strings.Contains(o.journal.String(), "cannot enter YOLO") })

	// With no way to read an exact copy, a message that the shell damages stays unread.
	o.dm(geminiSession, "a\tb")
	o.dm(geminiSession, "plain words")
	person.prompt("Hello.")
	o.until("the second message to be shown", func() bool { return reader.wasShown("plain words") })
	o.awaitGeminiUnread(1)
	if status := o.relay("status"); !reader.wasShown("a       b") || !strings.Contains(status.stdout, "denies read_file") {
		t.Errorf("the damaged text was not shown, or status does not say why: %v", status)
	}
	o.awaitRights(geminiSession, api.Confined)
}
