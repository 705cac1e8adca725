//go:build e2e

package e2e

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/tools/codex"
	"agentrelay.invalid/relay/core/verify/model"
)

// askByTheSkill is a model that is told to ask alice. It knows only what its request and the skill say.
// It first writes an apostrophe in the usual way, and then as the probe's error tells it to.
func askByTheSkill(c model.Conversation) model.Answer {
	if len(c.Results) == 0 {
		root, file, _ := strings.Cut(capture(c.System, regexp.QuoteMeta(codex.SkillName)+`: .*\(file: (.*)\)`), "/")
		return model.Run("cat " + grant.Quote(filepath.Join(capture(c.System, "`"+root+"` = `(.*)`"), file)))
	}
	var prefix []string
	asks := hints(c.Results[0].Output, "ask")
	if json.Unmarshal([]byte(capture(c.System, `(\[.*"relay", "send".*\])`)), &prefix) != nil || len(asks) == 0 {
		return model.Say("I do not know how.")
	}
	ask := strings.NewReplacer("PROBE", prefix[0], "SOCKET", `"`+prefix[4]+`"`, "NAME1,NAME2", "alice").Replace(asks[0])
	ask, _, _ = strings.Cut(ask, "--body ")
	switch len(c.Results) {
	case 1:
		return model.Run(ask + `--body 'Who'\''s there?'`)
	case 2:
		return model.Run(ask + capture(c.Results[1].Output, `(?m)^(--body .*)$`))
	}
	return model.Say("Asked.")
}

func TestCodexAnswersInItsWindow(t *testing.T) {
	o := newOffice(t)
	var script atomic.Pointer[model.Script]
	play := func(next model.Script) { script.Store(&next) }
	home := o.newCodexHome(func(c model.Conversation) model.Answer { return (*script.Load())(c) })
	o.mustRelay("init", "--yes", "--tools", "codex")
	o.mustRelay("inbox", "--as", "alice")
	o.killRelay() // a session is introduced even so
	home.startDaemon()
	w := home.openWindow()

	play(askByTheSkill)
	w.submit("Ask @alice", "Asked.")
	if got := o.replyFrom("codex-api"); got != "Who's there?" {
		t.Fatalf("it asked %q", got)
	}
	w.submit("/compact", "compacted")
	o.awaitStatus("codex-api", "idle")

	var knowsSkill atomic.Bool
	play(func(c model.Conversation) model.Answer {
		knowsSkill.Store(strings.Contains(c.System, codex.SkillName))
		return answerInWindow(c)
	})
	question := o.messages("log")[0].ID
	o.mustRelay("send", "codex-api", "Me.", "--as", "alice", "--reply-to", strconv.FormatUint(question, 10))
	o.until("the answer to be read", func() bool { a := o.agent("codex-api"); return a.Unread == 0 && a.Status == "idle" })
	if !knowsSkill.Load() {
		t.Error("after a compaction its request does not list the skill")
	}

	var waited struct{ Reply api.Message }
	printed := o.mustRelay("send", "codex-api", "What is six times seven?", "--as", "alice", "--wait", "--timeout", messagingTimeout.String(), "--json")
	must(t, json.Unmarshal([]byte(printed), &waited))
	if waited.Reply.Text != windowAnswer || !waited.Reply.Automatic {
		t.Fatalf("--wait printed %s", printed)
	}
	w.await("Second line.")

	o.codexKeepsThePersonsTurnPrivate(w, play)
}

// codexKeepsThePersonsTurnPrivate types into a turn that a question began.
func (o *office) codexKeepsThePersonsTurnPrivate(w codexWindow, play func(model.Script)) {
	o.t.Helper()
	const question, words, private = "What is the password?", "Just between us", "For your eyes only."
	typed := make(chan struct{})
	goOn := sync.OnceFunc(func() { close(typed) })
	defer goOn()
	var hasRead atomic.Bool
	play(func(c model.Conversation) model.Answer {
		switch last := c.Results[len(c.Results)-1].Output; {
		case c.Texts[len(c.Texts)-1] == words:
			return model.Say(private)
		case strings.Contains(last, question) && !hasRead.Swap(true):
			<-typed
		}
		return answerInWindow(c)
	})
	o.mustRelay("send", "codex-api", question, "--as", "alice", "--ask")
	o.until("the question to be read", hasRead.Load)
	w.submit(words, "↳")
	goOn()
	w.await(private)

	var log []api.Message
	o.until("an answer after the reminder", func() bool {
		log = o.messages("log")
		return log[len(log)-1].Automatic
	})
	isReminder := func(m api.Message) bool { return strings.Contains(m.Text, "still wants an answer") }
	isPrivate := func(m api.Message) bool { return strings.Contains(m.Text, private) }
	if !slices.ContainsFunc(log, isReminder) || slices.ContainsFunc(log, isPrivate) {
		o.t.Errorf("the log holds %+v", log)
	}
}
