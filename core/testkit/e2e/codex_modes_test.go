//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/tools/codex"
	"agentrelay.invalid/relay/core/verify/model"
)

// codexWindow is Codex at a terminal where a person types.
type codexWindow struct {
	*toolWindow
	home *codexHome
}

func (h *codexHome) openWindow(args ...string) codexWindow {
	w := h.office.openWindow("api", nil, h.codex.Program, args...)
	w.await("Ask Codex")
	return codexWindow{w, h}
}

// submit enters a prompt or a slash command, and returns once Codex has drawn a word anew.
func (w codexWindow) submit(text, shows string) {
	w.office.t.Helper()
	w.paste(text)
	w.pressUntilDrawn("\r", shows)
}

// choose answers a dialog, and returns once the prompt is back.
func (w codexWindow) choose(key string) {
	w.office.t.Helper()
	w.pressUntilDrawn(key, "Ask Codex")
}

func (w codexWindow) pressUntilDrawn(key, shows string) {
	w.office.t.Helper()
	before := len(w.drawn.String())
	w.office.pressUntil(w.terminal, key, shows+" to be drawn", func() bool { return strings.Contains(w.drawn.String()[before:], shows) })
}

// newestThread returns the id of the youngest that any window has opened.
func (h *codexHome) newestThread() string {
	opened := disk.List(filepath.Join(h.folder, codex.OpenedFolder))
	return filepath.Base(opened[len(opened)-1])
}

func TestCodexRightsFollowItsMode(t *testing.T) {
	o := newOffice(t)
	home := o.newCodexHome(followAsCodex)
	o.mustRelay("init", "--yes", "--tools", "codex")
	home.startDaemon()
	outside := filepath.Join(o.home, "outside")
	writesOutside := func(session string) bool {
		o.dm(session, `run touch "$HOME/outside"`)
		o.replyFrom(session)
		return os.Remove(outside) == nil
	}

	w := home.openWindow()
	o.awaitRights("codex-api", api.Confined)
	if writesOutside("codex-api") || o.agent("codex-api").Rights != api.Confined {
		t.Fatalf("a default session left its sandbox, or is listed as %+v", o.agent("codex-api"))
	}
	o.awaitStatus("codex-api", "idle")
	w.submit("/permissions", "caution")
	w.choose("2")
	o.awaitRights("codex-api", api.Judged)
	w.submit("/permissions", "caution")
	w.pressUntilDrawn("3", "anyway")
	o.pressUntil(w.terminal, "\r", "full access", func() bool { return o.agent("codex-api").Rights == api.Free })

	home.startNew(w.terminal)
	if rights := o.agent("codex-api").Rights; rights != api.Free {
		t.Errorf("after /new it has the rights %q", rights)
	}
	if !writesOutside("codex-api") {
		t.Error("after /new it no longer has full access")
	}

	for name, c := range map[string]struct {
		flag string
		want api.Rights
	}{"yolo": {"--yolo", api.Free}, "reviewed": {"--approve-for-me", api.Judged}, "reader": {"--sandbox=read-only", api.Confined}} {
		o.openWindow(name, nil, home.codex.Program, c.flag)
		o.awaitRights("codex-"+name, c.want)
		o.exchange("codex-"+name, "ping", "pong")
		o.awaitRights("codex-"+name, c.want)
	}
}

func TestCodexIsNotConfinedUntilItsFreeTurnEnds(t *testing.T) {
	o := newOffice(t)
	changed := make(chan struct{})
	goOn := sync.OnceFunc(func() { close(changed) })
	var asked atomic.Bool
	defer goOn()
	var output journal
	home := o.newCodexHome(func(c model.Conversation) model.Answer {
		if len(c.Results) > 0 {
			_, _ = output.Write([]byte(c.Results[0].Output))
			return model.Say("Done.")
		}
		asked.Store(true)
		<-changed
		return model.Run("mkdir .codex && echo unconfined") // the sandbox lets nothing write there
	})
	o.mustRelay("init", "--yes", "--tools", "codex")
	home.startDaemon()
	w := home.openWindow("--yolo")
	w.submit("Go", "Working")
	o.until("the turn to start", asked.Load)
	o.awaitRights("codex-api", api.Free)

	w.submit("/permissions", "caution")
	w.choose("1")
	o.awaitRights("codex-api", api.UnknownRights)
	goOn()
	o.awaitRights("codex-api", api.Confined)
	if !strings.Contains(output.String(), "unconfined") {
		t.Errorf("the sandbox took hold during the turn: %q", output.String())
	}
}

func TestCodexGoesBackFromAFork(t *testing.T) {
	o := newOffice(t)
	home := o.newCodexHome(followAsCodex)
	o.mustRelay("init", "--yes", "--tools", "codex")
	home.startDaemon()
	w := home.openWindow()
	answersIn := func(thread, when string) {
		t.Helper()
		// The comment keeps the script from taking the command for one that it has run.
		o.dm("codex-api", "run echo $CODEX_THREAD_ID # "+when)
		if got := o.replyFrom("codex-api"); !strings.Contains(got, thread) {
			t.Fatalf("%s, want the thread %s, got %q", when, thread, got)
		}
		o.awaitStatus("codex-api", "idle")
	}
	o.exchange("codex-api", "ping", "pong")
	o.awaitStatus("codex-api", "idle")
	original := home.newestThread()

	w.submit("/fork", "created")
	answersIn(home.newestThread(), "in the fork")
	w.submit("/resume "+original, "Worked")
	answersIn(original, "back in the original")

	w.submit("/goal Rest", "Goal")
	w.submit("/goal pause", "paused")
	o.awaitStatus("codex-api", "idle")
	w.submit("/fork", "created")
	w.submit("/resume "+original, "Leave")
	w.choose("2")
	answersIn(original, "back in an original that has a goal")

	// A relay that was not running cannot know, and does not guess.
	w.submit("/fork", "created")
	o.killRelay()
	w.submit("/resume "+original, "Leave")
	w.choose("2")
	o.awaitStatus("codex-api", "idle")
	if got := o.relay("send", "codex-api", "ping"); got.exit != 1 || !strings.Contains(got.stderr, "may be showing") {
		t.Errorf("sending after an unseen switch: %v", got)
	}
}

func TestCodexKeepsItsQuestionOpen(t *testing.T) {
	o := newOffice(t)
	var answer journal
	home := o.newCodexHome(func(c model.Conversation) model.Answer {
		if len(c.Results) > 0 {
			_, _ = answer.Write([]byte(c.Results[0].Output))
			return followInstructions(c)
		}
		options := []jsonObject{{"label": "Red", "description": "Warm"}, {"label": "Blue", "description": "Cool"}}
		question := jsonObject{"id": "colour", "header": "Colour", "question": "Which colour?", "options": options}
		return model.Call("request_user_input", jsonObject{"questions": []jsonObject{question}})
	})
	o.mustRelay("init", "--yes", "--tools", "codex")
	home.startDaemon()
	w := home.openWindow()
	w.submit("/plan", "changed")
	w.submit("Choose", "Warm")
	o.awaitStatus("codex-api", "waiting")

	o.dm("codex-api", "ping")
	o.awaitHandOver("codex-api")
	o.pressUntil(w.terminal, "2", "the answer", func() bool { return answer.String() != "" })
	if !strings.Contains(answer.String(), "Blue") {
		t.Errorf("the model heard %q", answer.String())
	}
	if got := o.replyFrom("codex-api"); got != "pong" {
		t.Errorf("it answered %q", got)
	}
}

func TestCodexHeedsThePersonsRuleForTheProbesBaseName(t *testing.T) {
	o := newOffice(t)
	var output journal
	home := o.newCodexHome(func(c model.Conversation) model.Answer {
		if len(c.Results) > 0 {
			_, _ = output.Write([]byte(c.Results[0].Output))
			return model.Say("Done.")
		}
		probe := grant.Speller{Probe: filepath.Join(o.root, "sjö/bin/agent-relay-probe"), Socket: o.folder.Socket(os.Geteuid())}
		return model.Run(codex.Respell(probe).Send("forbidden", "to", "alice"))
	})
	o.mustRelay("init", "--yes", "--tools", "codex")
	o.write(".codex/rules/default.rules", `prefix_rule(["agent-relay-probe", "relay", "send"], "forbidden")`)
	home.startDaemon()
	w := home.openWindow()
	o.until("the session to be listed", func() bool { return o.agent("codex-api").Name != "" })
	if got := o.relay("send", "codex-api", "ping", "--as", "alice"); got.exit != 1 || !strings.Contains(got.stderr, "default.rules") {
		t.Errorf("sending to it: %v", got)
	}
	w.submit("Send", "Done.")
	if !strings.Contains(output.String(), "not_a_session") || strings.Contains(o.mustRelay("log", "--json"), "forbidden") {
		t.Errorf("its send printed %q", output.String())
	}
}
