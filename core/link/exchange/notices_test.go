package exchange_test

import (
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/transport"
)

func TestALeadHearsOfWorkersOnAnotherMachine(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	lead := p.laptop.session("lead")
	answers, dies, paused := p.box.session("a"), p.box.session("b"), p.box.session("c")
	answers.become("busy")
	must[any](p.box.owner(), "POST /pause?name="+paused.name, "")
	p.laptop.awaitAgent("opencode-c@box", "idle")
	p.laptop.awaitAgent("opencode-a@box", "busy")

	asked := lead.send("opencode-a@box,opencode-b@box,opencode-c@box&ask=1", "report")
	if got := asked.HandOvers["opencode-a@box"]; got != api.HandOverBusy {
		t.Errorf("the busy one stands %q", got)
	}
	contains(t, answers.next(), "wants an answer")
	answers.send("opencode-lead@laptop&progress=1", "half way")
	answers.send("opencode-lead@laptop", "done")
	dies.pointers()
	dies.become("ended")

	eventually(t, "the lead to hear of all three", func() bool {
		heard := strings.Join(textsOf(lead.inbox()), "\n")
		return strings.Contains(heard, "done") && strings.Contains(heard, "@opencode-b@box has ended") && strings.Contains(heard, "@opencode-c@box is held")
	})
	if held := p.laptop.links().Held; len(held) > 0 {
		t.Errorf("held %+v", held)
	}
	for _, entry := range must[api.LogPage](p.box.owner(), "GET /log", "").Messages {
		if entry.From == api.NoticeSender {
			t.Errorf("the far side made a notice of its own: %s", entry.Text)
		}
	}

	must[any](p.box.owner(), "POST /resume?name="+paused.name, "")
	paused.next()
	waiting := lead.send("opencode-a@box", "more")
	p.unplug()
	if now, err := progress(lead, waiting.ID); err != nil || now.Reason != api.LinkIsDown {
		t.Errorf("with the link down: %+v, %v", now, err)
	}
}

func TestALinkThatHoldsAllGivesSessionsNoNotice(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	p.laptop.edit("box", func(r *link.Config) { r.Accept = api.AcceptHold })
	alice, lead, worker := p.laptop.person("alice"), p.laptop.session("lead"), p.box.session("a")
	p.laptop.awaitAgent("opencode-a@box", "idle")
	contains(t, strings.Join(lead.send("opencode-a@box&ask=1", "first").Notices, " "), "approval")
	alice.send("opencode-a@box&ask=1", "second")
	worker.awaitInbox(2)
	worker.become("ended")
	contains(t, alice.awaitInbox(1)[0].Text, "has ended")
	if got := textsOf(lead.inbox()); !slices.Equal(got, nil) {
		t.Errorf("the session was told %q", got)
	}
}

func TestRemovingALinkThatHoldsAllWakesNoSession(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	alice, lead := m.person("alice"), m.session("lead")
	f := newLiar(m, api.AcceptHold)
	lead.send("mallory@box&ask=1", "first")
	lead.send("mallory@box", "plain")
	alice.send("mallory@box&ask=1", "second")
	f.message("second")
	// The relay may erase the link from the server before that has answered.
	_ = f.conn.PutCard(t.Context(), transport.Card{Protocol: link.Protocol, Unlinked: true})
	contains(t, alice.awaitInbox(1)[0].Text, "No answer")
	alice.send(lead.name, "last")
	if got := textsOf(lead.inbox()); !slices.Equal(got, []string{"last"}) {
		t.Errorf("the session has %q", got)
	}
}

func TestAMessageThatPassesToARolesNextHolderIsNotCalledRead(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	first := m.session("api")
	must[any](m.owner(), "POST /rename?to=reviewer&from="+first.name, "")
	f := newLiar(m, api.AcceptAll)
	to := f.identity("reviewer")
	first.become("ended")
	m.awaitAgent("reviewer", "")
	ref := f.post(transport.Message{To: to, Later: true})
	f.firstReport(ref)

	heir := m.agent("reviewer", map[string][]string{api.HeaderSession: {"heir"}})
	heir.report = api.SessionReport{Rights: api.Confined, ID: "heir", Token: "heir", Directory: first.report.Directory, Status: "idle"}
	pointers := heir.pointers()
	heir.poll(pointers...).Close()
	f.await("the next receipt", func() bool { return f.receipts[ref].State != api.Queued })
	if got := f.firstReport(ref); got != string(api.Unread) {
		t.Fatalf("before anyone read it, the message is %q", got)
	}
	must[any](heir, "GET /messages?ref="+pointers[0], "")
	f.await("it to be read", func() bool { return f.receipts[ref].State == api.Read })
}
