//go:build e2e

package e2e

import (
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/verify/model"
)

const (
	nextReasoningLevel = "\x14"  // ctrl+t
	newConversation    = "\x18n" // ctrl+x n, the same as /new
	escapeKey          = "\x1b[27u"
)

func TestOpenCode2InItsBackgroundService(t *testing.T) {
	o := newOffice(t)
	openCode := o.setUpOpenCode(openCode2Version, answerQuestions, shellAsks)
	config := filepath.Join(o.home, ".config", "opencode")
	found := testkit.Snapshot(t, config)
	o.mustRelay("init", "--yes", "--tools", "opencode")
	first := openCode.open("api", "Call yourself Ann")
	o.converse("opencode-api")
	o.quotesAttachment("opencode-api")
	o.answersWhileBusy(first, "opencode-api")

	second := openCode.open("api", "Call yourself Bob")
	o.awaitStatus("opencode-api-2", "idle")
	elsewhere := openCode.open("web", "Call yourself Cy")
	o.tellsApart(map[string]string{"opencode-api": "Ann", "opencode-api-2": "Bob", "opencode-web": "Cy"})

	// The service keeps a closed window's conversation, where nobody would see a message.
	second.close()
	elsewhere.close()
	o.awaitStatus("opencode-api-2", "")
	o.awaitStatus("opencode-web", "")
	if got := o.relay("send", "opencode-web", "ping"); got.exit != 1 || !strings.Contains(got.stderr, "type a prompt there") {
		t.Errorf("sending to a closed window: %v", got)
	}

	first.press(newConversation, "Ask anything")
	first.say("Call yourself Dee")
	o.exchange("opencode-api", "who", "Dee")

	// /new has no conversation until its first prompt, so the one that answers comes back on screen.
	o.awaitStatus("opencode-api", "idle")
	first.press(newConversation, "Ask anything")
	before := len(first.drawn.String())
	o.exchange("opencode-api", "who", "Dee")
	o.until("the conversation to be shown", func() bool { return strings.Contains(first.drawn.String()[before:], "Done.") })

	// OpenCode does this by itself to a folder that has been idle for an hour.
	o.awaitStatus("opencode-api", "idle")
	openCode.run("api", "delete", "/api/debug/location?location[directory]="+url.QueryEscape(o.project))
	o.exchange("opencode-api", "who", "Dee")

	o.uninstallLeavesNothing()
	found.Check(t, config)
}

func TestOpenCode2StandaloneStillAsksForAnythingElse(t *testing.T) {
	o := newOffice(t)
	openCode := o.setUpOpenCode(openCode2Version, answerQuestions, map[string]any{"permission": map[string]any{
		"bash": json.RawMessage(`{"*": "ask", "*--body 'pong'": "ask"}`),
	}})
	o.mustRelay("init", "--yes", "--tools", "opencode")
	w := openCode.open("api", "Call yourself Ann", "--standalone")
	o.exchange("opencode-api", "who", "Ann")

	// The person's own rule asks for the reply to a ping.
	for _, text := range []string{"ping", "append && touch written", "append > written", `append "$HOME"`} {
		o.awaitStatus("opencode-api", "idle")
		w.press(newConversation, "Ask anything")
		w.say("Hello.")
		o.dm("opencode-api", text)
		w.refusePrompt("opencode-api")
	}
	if _, err := os.Stat(filepath.Join(o.project, "written")); err == nil {
		t.Error("a file was written unprompted")
	}
	if replies := o.messages("inbox", "--as", "alice"); len(replies) > 0 {
		t.Errorf("sent unprompted: %+v", replies)
	}
	w.close()
	o.awaitStatus("opencode-api", "")
}

func TestOpenCodeKeepsItsSettingsAndFollowsNew(t *testing.T) {
	for version, args := range map[string][]string{openCodeVersion: nil, openCode2Version: {"--standalone"}} {
		t.Run(version, func(t *testing.T) {
			o := newOffice(t)
			var chosen atomic.Pointer[model.Conversation]
			script := func(c model.Conversation) model.Answer {
				chosen.CompareAndSwap(nil, &c)
				return answerQuestions(c)
			}
			openCode := o.setUpOpenCode(version, script, shellAsks)
			o.mustRelay("init", "--yes", "--tools", "opencode")
			w := openCode.open("api", "", args...)
			w.press(nextReasoningLevel, "high")
			w.say("Call yourself Ann")
			if !strings.Contains(chosen.Load().Thinking, "enabled") {
				t.Fatalf("the person's own prompt has no reasoning level: %s", settingsOf(*chosen.Load()))
			}
			o.exchange("opencode-api", "settings", settingsOf(*chosen.Load()))

			o.awaitStatus("opencode-api", "idle")
			w.press(newConversation, "Ask anything")
			w.say("Call yourself Bob")
			o.exchange("opencode-api", "who", "Bob")
			if abandoned := o.agent("opencode-api-2"); abandoned.Name != "" {
				t.Errorf("the window has a second name: %+v", abandoned)
			}
		})
	}
}

func TestOpenCode1AtATerminal(t *testing.T) {
	o := newOffice(t)
	openCode := o.setUpOpenCode(openCodeVersion, answerQuestions, shellAsks)
	o.mustRelay("init", "--yes", "--tools", "opencode")
	w := openCode.open("api", "")
	if got := o.relay("send", "opencode-api", "ping"); got.exit != 1 || !strings.Contains(got.stderr, "type a prompt there") {
		t.Errorf("sending to a window with no prompt yet: %v", got)
	}
	w.enter("Call yourself Ann")
	o.quotesAttachment("opencode-api")

	// /new alone gives the plugin no sign, so the conversation that answers comes back on screen.
	o.awaitStatus("opencode-api", "idle")
	w.press(newConversation, "Ask anything")
	before := len(w.drawn.String())
	o.exchange("opencode-api", "who", "Ann")
	o.until("the conversation to be shown", func() bool { return strings.Contains(w.drawn.String()[before:], "Done.") })

	// Interrupting a turn drops the pointer that was queued behind it.
	o.hold(w, "opencode-api")
	o.dm("opencode-api", "ping")
	o.awaitHandOver("opencode-api")
	w.press(escapeKey, "again")
	w.press(escapeKey, "interrupted")
	if got := o.replyFrom("opencode-api"); got != "pong" {
		t.Errorf("after the interruption it answered %q", got)
	}

	o.dm("opencode-api", "append && touch written")
	w.refusePrompt("opencode-api")
	o.awaitStatus("opencode-api", "idle")
}

func TestOpenCode1KeepsAModelThatIsNotItsAgents(t *testing.T) {
	o := newOffice(t)
	o.mustRelay("init", "--yes", "--tools", "opencode")
	o.write(".config/opencode/opencode.json", `{"agent": {"build": {"model": "anthropic/claude-sonnet-4-5"}}}`)
	openCode := o.startOpenCode(nil)
	path := openCode.newSession()
	openCode.call(http.MethodPost, path+"/message", `{"model": {"providerID": "anthropic", "modelID": "claude-haiku-4-5"},
		"variant": "max", "parts": [{"type": "text", "text": "Hello."}]}`, nil)
	o.exchange("opencode-api", "ping", "pong")

	var session struct{ Model struct{ ID, Variant string } }
	openCode.call(http.MethodGet, path, "", &session)
	if session.Model.ID != "claude-haiku-4-5" || session.Model.Variant != "max" {
		t.Errorf("the session's model is now %+v", session.Model)
	}
}

func TestOpenCode1WithTheFirstReleasesPlugin(t *testing.T) {
	o := newOffice(t)
	o.mustRelay("init", "--yes", "--tools", "opencode")
	const plugin = ".config/opencode/plugins/agent-relay.js"
	config := capture(testkit.Read(t, filepath.Join(o.home, plugin)), `(?s)\nconst relay = (\{.*?\n\});`)
	first := testkit.Read(t, filepath.Join("testdata", "first-plugin.js"))
	o.write(plugin, strings.Replace(first, `{ probe: "", socket: "", allow: [""] }`, config, 1))

	o.startOpenCode(map[string]string{"bash": "ask"}).newSession()
	o.converse("opencode-api")
	if got := o.relay("status"); got.exit != 1 || !strings.Contains(got.stdout, "rejects") || !strings.Contains(got.stdout, "unsafe") {
		t.Errorf("status does not say that it is unsafe, and that OpenCode 2 rejects it: %v", got)
	}
}

// refusePrompt waits for a permission prompt, and closes it. The plugin learns of the prompt
// before the window takes keys for it, so Esc is repeated until it has had its effect.
func (w *toolWindow) refusePrompt(session string) {
	o := w.office
	o.t.Helper()
	o.awaitStatus(session, "waiting")
	o.pressUntil(w.terminal, escapeKey, "the prompt to close", func() bool { return o.agent(session).Status != "waiting" })
}
