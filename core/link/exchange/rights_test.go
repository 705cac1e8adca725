package exchange_test

import (
	"fmt"
	"slices"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link/transport"
)

func (a *agent) enterMode(rights api.Rights) {
	a.Helper()
	a.report.Rights = rights
	a.become("idle")
}

func (m *machine) awaitRights(name string, rights api.Rights) {
	m.Helper()
	eventually(m, fmt.Sprintf("%s to be %s", name, rights), func() bool {
		return slices.ContainsFunc(must[api.Agents](m.owner(), "GET /agents", "").Agents, func(listed api.Agent) bool {
			return listed.Name == name && listed.Rights == rights
		})
	})
}

func TestTheSendingMachineHoldsAMessageThatGoesUp(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	lead, worker := p.laptop.session("lead"), p.box.session("worker")
	worker.enterMode(api.Free)
	p.laptop.awaitRights("opencode-worker@box", api.Free)

	first := lead.send("opencode-worker@box", "first")
	if first.HandOvers["opencode-worker@box"] != api.HandOverHeld {
		t.Fatalf("the receipt is %+v", first)
	}
	alice := p.laptop.person("alice")
	alice.send("opencode-worker@box", "a person's")
	contains(t, worker.next(), "a person's") // which would have come after the first
	must[any](alice, fmt.Sprintf("POST /approve?id=%d", first.ID), "")
	contains(t, worker.next(), "first")

	alice.send("opencode-lead", "have @opencode-worker@box do it")
	lead.next()
	lead.send("opencode-worker@box", "assigned")
	contains(t, worker.next(), "assigned")

	alice.send("opencode-lead", "something else")
	lead.next()
	last := lead.send("opencode-worker@box", "last")
	must[any](alice, "POST /links/unlink?name=box", "")
	p.laptop.awaitState(last.ID, api.Refused)
	if held := must[api.Approvals](alice, "GET /approvals", "").Held; len(held) > 0 {
		t.Errorf("after the unlink, %+v is held", held)
	}
}

func TestTheReceivingMachineChecksAgainAtTheRead(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	lead, worker := p.laptop.session("lead"), p.box.session("worker")
	p.laptop.awaitRights("opencode-worker@box", api.Confined)
	sent := lead.send("opencode-worker@box", "do it")
	ref := worker.pointers()[0]
	worker.enterMode(api.Free)
	_, err := call[any](worker, "GET /messages?ref="+ref, "")
	refused(t, err, "held")
	p.laptop.awaitState(sent.ID, api.Held)

	must[any](p.box.owner(), fmt.Sprintf("POST /approve?id=%d&always=1", p.box.awaitHeld(1)[0].ID), "")
	contains(t, worker.next(), "do it")
	p.laptop.awaitState(sent.ID, api.Read)

	must[any](p.box.owner(), "POST /links/unlink?name=laptop", "")
	if pairs := must[api.Approvals](p.box.owner(), "GET /approvals", "").Pairs; len(pairs) > 0 {
		t.Errorf("the next machine of that name would inherit %+v", pairs)
	}
}

func TestAFarPersonsMentionCountsOnlyAtTheLevelAll(t *testing.T) {
	t.Parallel()
	for level, want := range map[api.Accept]api.HandOver{api.AcceptAll: api.HandOverQueued, api.AcceptHold: api.HandOverHeld} {
		t.Run(string(level), func(t *testing.T) {
			t.Parallel()
			m := newMachine(t)
			low, high := m.session("low"), m.session("high")
			high.enterMode(api.Free)
			f := newLiar(m, level)
			f.announce(transport.Agent{Identity: mallory, Kind: api.Person, Status: "available"})
			f.firstReport(f.post(transport.Message{FromKind: api.Person, To: f.identity(low.name), Text: "ask @opencode-high@there"}))
			if level == api.AcceptHold {
				id := m.awaitHeld(1)[0].ID
				_, err := call[any](m.owner(), fmt.Sprintf("POST /approve?id=%d&always=1", id), "")
				refused(t, err, "held_by_link")
				must[any](m.owner(), fmt.Sprintf("POST /approve?id=%d", id), "")
			}
			low.next()
			if got := low.send(high.name, "do it").HandOvers[high.name]; got != want {
				t.Errorf("it stands %q, want %q", got, want)
			}
		})
	}
}
