package exchange_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/transport"
)

func shareOnlyAPI(r *link.Config) { r.Share = []string{"/work/api"} }

func TestNarrowingTheShareWithdrawsWhatWasNotHandedOver(t *testing.T) {
	t.Parallel()
	for name, before := range map[string]func(*machine){"running": func(*machine) {}, "stopped": (*machine).stop} {
		t.Run(name, func(t *testing.T) {
			p := newPair(t)
			alice, open, private := p.laptop.person("alice"), p.box.session("api"), p.box.session("keys")
			p.box.person("bob").send(private.name, "local")
			p.laptop.awaitAgent("opencode-keys@box", "idle")
			p.box.edit("laptop", func(r *link.Config) { r.Accept = api.AcceptHold })
			held := alice.send("opencode-keys@box", "held")
			alice.send("opencode-api@box", "held and shared")
			p.box.awaitHeld(2)
			p.box.edit("laptop", func(r *link.Config) { r.Accept = api.AcceptAll })
			handed := alice.send("opencode-keys@box", "handed")
			private.awaitInbox(2)
			private.poll(private.pointers()...).Close()
			p.laptop.awaitState(handed.ID, api.Unread)
			queued := alice.send("opencode-keys@box", "queued")
			alice.send("opencode-api@box", "shared")
			open.awaitInbox(1)
			p.box.person("bob").send(private.name, "local and queued")

			before(p.box)
			p.box.edit("laptop", shareOnlyAPI)
			private.become("idle")
			open.become("idle")
			if got := textsOf(slices.Concat(private.inbox(), open.inbox())); !slices.Equal(got, []string{"local", "handed", "local and queued", "shared"}) {
				t.Fatalf("the sessions have %q", got)
			}
			if got := private.pointers(); len(got) != 1 {
				t.Errorf("the session is handed %q", got)
			}
			if got := p.box.links().Held; len(got) != 1 || got[0].To != open.name {
				t.Fatalf("held: %+v", got)
			}
			for _, withdrawn := range []api.Receipt{queued, held} {
				p.laptop.awaitState(withdrawn.ID, api.Refused)
				_, err := progress(alice, withdrawn.ID)
				refused(t, err, "whom this link may reach")
			}
		})
	}
}

func TestNarrowingTheShareKeepsBackWhatASessionHasYetToSend(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	alice, open, private := p.laptop.person("alice"), p.box.session("api"), p.box.session("keys")
	p.box.awaitAgent("alice@laptop", "available")
	plugIn := p.unplug()
	p.box.awaitLink("down")
	kept := private.send("alice@laptop", "the keys")
	open.send("alice@laptop", "shared")
	p.box.edit("laptop", shareOnlyAPI)
	plugIn()
	if got := textsOf(alice.awaitInbox(1)); !slices.Equal(got, []string{"shared"}) {
		t.Fatalf("got %q", got)
	}
	p.box.awaitState(kept.ID, api.Refused)
	_, err := progress(private, kept.ID)
	refused(t, err, "no longer shares")
}

func TestAMessageWhoseReceiptWasLostIsNotCalledRefused(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	alice, bob := linkThrough(s)
	private := alice.session("keys")
	bob.stop()
	sent := private.send("bob@box", "the keys")
	eventually(t, "it to be on the server", func() bool { return s.stored() == 1 })
	alice.stop()
	must[any](bob, "POST /inbox/read", fmt.Sprintf("[%d]", bob.awaitInbox(1)[0].ID))
	bob.stop()
	s.stop()
	s.startEmpty()

	alice.edit("box", shareOnlyAPI)
	eventually(t, "it to be given up", func() bool { return alice.links().Links[0].Waiting == 0 })
	if _, err := progress(private, sent.ID); err != nil {
		t.Fatalf("with no word from there: %v", err)
	}
	bob.links()
	alice.awaitState(sent.ID, api.Read)
}

func TestAWithdrawnMessageCannotBeReadAndIsOwedNoAnswer(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	private := m.session("keys")
	f := newLiar(m, api.AcceptAll)
	f.post(transport.Message{To: f.identity(private.name), Ask: true})
	onItsWay := private.pointers() // its plugin has yet to confirm it
	m.edit("box", shareOnlyAPI)
	private.poll(onItsWay...).Close()

	for _, agent := range must[api.Agents](m.owner(), "GET /agents", "").Agents {
		if len(agent.Owes) > 0 {
			t.Errorf("%s owes %s an answer", agent.Name, agent.Owes)
		}
	}
	_, err := call[api.Text](private, "GET /messages?ref="+onItsWay[0], "")
	refused(t, err, "withdrawn")
}

func TestAHintNamesNobodyThereToASessionThatIsNotShared(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	shared, private := m.session("api"), m.session("keys")
	newLiar(m, api.AcceptAll)
	m.edit("box", shareOnlyAPI)
	toldTo := func(a *agent, route string) string {
		receipt, err := call[api.Receipt](a, route, "hello @nobody")
		return fmt.Sprintf("%#v %q", err, receipt.Notices)
	}
	for _, route := range []string{"POST /send?to=nobody@box", "POST /send?to=nobody", "POST /send?to=nobody,opencode-api", "POST /send?channel=general"} {
		contains(t, toldTo(shared, route), "mallory@box")
		if told := toldTo(private, route); strings.Contains(told, "mallory") {
			t.Errorf("%s: %s", route, told)
		}
	}
	for _, route := range []string{"POST /rename?from=nobody&to=other", "GET /log?with=nobody@box"} {
		if told := toldTo(private, route); strings.Contains(told, "mallory") {
			t.Errorf("%s: %s", route, told)
		}
	}
}
