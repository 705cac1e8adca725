//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/tools/qwen"
	"agentrelay.invalid/relay/core/verify/model"
)

// askingOnce opens a question dialog when the person types "Ask me", and notes what came of it.
func askingOnce(ask model.Answer, outcome *journal) model.Script {
	return func(c model.Conversation) model.Answer {
		at := slices.IndexFunc(c.Results, func(r model.Result) bool { return r.Command == "" })
		if at >= 0 {
			_, _ = outcome.Write([]byte(c.Results[at].Output))
		} else if strings.Contains(strings.Join(c.Texts, "\n"), "Ask me") {
			return ask
		}
		return answerQuestions(c)
	}
}

// keepsItsQuestion sends a message to a session of askingOnce while its dialog is open, and then picks Teal.
func (o *office) keepsItsQuestion(w *toolWindow, session string, outcome *journal) {
	o.t.Helper()
	o.awaitStatus(session, "idle")
	w.enter("Ask me")
	w.await("Teal")
	o.awaitStatus(session, "waiting")
	o.dm(session, "ping")
	o.awaitHandOver(session)
	o.awaitStatus(session, "waiting")
	o.pressUntil(w.terminal, "\r", "the model to hear the answer", func() bool { return outcome.String() != "" })
	if !strings.Contains(outcome.String(), "Teal") {
		o.t.Errorf("the model heard %q", outcome.String())
	}
	if got := o.replyFrom(session); got != "pong" {
		o.t.Errorf("a message that came during a question got %q", got)
	}
}

func TestQwenShowsItsModeAndItsQuestion(t *testing.T) {
	const session, shiftTab = "qwen-api", "\x1b[Z"
	var outcome journal
	o := newOffice(t)
	q := o.setUpQwen(askingOnce(model.Call("ask_user_question", jsonObject{"questions": []jsonObject{{
		"question": "Which colour?", "header": "Colour",
		"options": []jsonObject{{"label": "Teal", "description": "One"}, {"label": "Plum", "description": "Two"}},
	}}}), &outcome))
	o.write(".qwen/settings.json", "// mine\n"+strings.TrimSuffix(qwen.OfflineSettings, "}")+" /* also mine */ }\n")
	o.mustRelay("init", "--yes", "--tools", "qwen")
	w := q.open()
	o.awaitRights(session, api.Judged)
	o.keepsItsQuestion(w, session, &outcome)

	for _, mode := range []struct {
		shows   string
		rights  api.Rights
		answers bool
	}{{"YOLO", api.Free, true}, {"plan mode", api.Confined, false}, {"Ask permissions", api.Confined, true}, {"auto-accept", api.Confined, true}} {
		o.awaitStatus(session, "idle")
		w.press(shiftTab, mode.shows)
		if mode.answers {
			o.exchange(session, "ping", "pong")
		} else {
			w.say("Hello there")
		}
		o.awaitRights(session, mode.rights)
	}

	o.openWindow("web", q.env, q.program, "--approval-mode", "default", "--allowed-tools", "Bash")
	o.awaitRights("qwen-web", api.Free)
}
