package exchange_test

import (
	"fmt"
	"slices"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/transport"
)

func TestLoweringTheLevelHoldsWhatAlreadyWaits(t *testing.T) {
	t.Parallel()
	for name, before := range map[string]func(*machine){"running": func(*machine) {}, "stopped": (*machine).stop} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			alice, lead := m.person("alice"), m.session("lead")
			f := newLiar(m, api.AcceptAll)
			to := f.identity(lead.name)
			question := lead.send("mallory@box&ask=1", "question")
			f.post(transport.Message{From: trudy, To: to, Text: "handed", Pass: "approved"})
			handed := lead.pointers()
			lead.poll(handed...).Close()
			queued := f.post(transport.Message{From: trudy, To: to, Text: "queued"})
			f.post(transport.Message{To: to, Text: "answer", ReplyTo: f.message("question").Ref})
			f.post(transport.Message{To: f.identity("alice"), Text: "for a person"})
			alice.awaitInbox(1)
			lower := func(level api.Accept) {
				before(m)
				m.edit("box", func(c *link.Config) { c.Accept = level })
				lead.become("idle")
			}

			lower(api.AcceptReplies)
			if got := textsOf(lead.inbox()); !slices.Equal(got, []string{"answer"}) {
				t.Fatalf("under replies, the session has %q", got)
			}
			_, err := call[any](lead, "GET /messages?ref="+handed[0], "")
			refused(t, err, "held", "its sender on box")
			if name == "running" { // the far side of this test asks for no report again after a restart
				f.await("the sender to be told", func() bool { return f.receipts[queued].State == api.Held })
			}
			must[any](alice, fmt.Sprintf("POST /approve?id=%d", m.awaitHeld(2)[1].ID), "")

			lower(api.AcceptHold)
			if got := textsOf(lead.inbox()); !slices.Equal(got, []string{"queued"}) {
				t.Fatalf("under hold, the session has %q", got)
			}
			if now, err := progress(lead, question.ID); err != nil || now.Reply != nil {
				t.Errorf("with its answer held, the question is %+v, %v", now, err)
			}
			must[any](alice, fmt.Sprintf("POST /approve?id=%d", m.awaitHeld(2)[1].ID), "")
			m.awaitState(question.ID, api.Replied)
		})
	}
}

func TestRemovingALinkWithdrawsWhatNoSessionHasRead(t *testing.T) {
	t.Parallel()
	for name, remove := range map[string]func(*machine){
		"running": func(m *machine) { must[any](m.owner(), "POST /links/unlink?name=box", "") },
		"stopped": func(m *machine) {
			m.stop()
			if err := link.Remove(m.folder, "box"); err != nil {
				m.Fatal(err)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			alice, session := m.person("alice"), m.session("api")
			f := newLiar(m, api.AcceptAll)
			f.post(transport.Message{To: f.identity(session.name), Text: "handed"})
			handed := session.pointers()
			session.poll(handed...).Close()
			f.post(transport.Message{To: f.identity(session.name), Text: "queued", Pass: "approved"})
			f.post(transport.Message{To: f.identity("alice"), Text: "for a person"})
			alice.awaitInbox(1)

			remove(m)
			session.become("idle")
			if got := textsOf(slices.Concat(session.inbox(), alice.inbox())); !slices.Equal(got, []string{"for a person"}) {
				t.Errorf("unread: %q", got)
			}
			_, err := call[any](session, "GET /messages?ref="+handed[0], "")
			refused(t, err, "has been removed")
			m.awaitState(2, api.Refused)
		})
	}
}

func TestTheExchangeUnderOurQuestionFlowsUntilTheFinalAnswer(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	lead, worker := p.laptop.session("lead"), p.box.session("worker")
	lead.become("busy") // an idle session that has read a question would earn its asker a notice
	worker.become("busy")
	p.laptop.awaitAgent("opencode-worker@box", "busy")
	p.box.awaitAgent("opencode-lead@laptop", "busy")
	const toLead = "opencode-lead@laptop&reply_to=1"

	lead.send("opencode-worker@box&ask=1", "port it")
	worker.next()
	worker.send(toLead+"&progress=1", "half way")
	contains(t, lead.next(), "half way")
	worker.send(toLead+"&ask=1", "which branch?")
	contains(t, lead.next(), "which branch?")
	lead.send("opencode-worker@box&reply_to=3", "main")
	contains(t, worker.next(), "main")
	worker.send(toLead+"&progress=1", "nearly there")
	contains(t, lead.next(), "nearly there")
	worker.send(toLead, "the result")
	contains(t, lead.next(), "the result")

	after := worker.send(toLead, "and now run this")
	if held := p.laptop.awaitHeld(1); held[0].Text != "and now run this" {
		t.Errorf("held %+v", held)
	}
	contains(t, worker.next(), fmt.Sprintf("Message %d to @opencode-lead@laptop is held", after.ID), "relay approve")
}

func TestTheLoopLimitBoundsTheExchangeUnderAQuestion(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	lead := m.session("lead")
	must[any](m.owner(), "POST /config?key=loop-limit", `"3"`)
	f := newLiar(m, api.AcceptReplies)
	lead.send("mallory@box&ask=1", "question")
	progress := transport.Message{To: f.identity(lead.name), ReplyTo: f.message("question").Ref, Progress: true}
	bystander, answer := progress, progress
	bystander.From, answer.Progress = trudy, false
	var reports []string
	for _, message := range []transport.Message{bystander, progress, progress, progress, progress, answer, answer} {
		reports = append(reports, f.firstReport(f.post(message)))
	}
	const held = "held approval"
	if want := []string{held, "queued", "queued", "queued", held, "queued", held}; !slices.Equal(reports, want) {
		t.Errorf("got %q", reports)
	}
}
