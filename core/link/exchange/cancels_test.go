package exchange_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/testkit"
)

func (a *agent) cancel(id uint64) api.Cancellation {
	a.Helper()
	return must[api.Cancellation](a, fmt.Sprint("POST /cancel?id=", id), "")
}

func (m *machine) owesAnswers(name string) bool {
	return slices.ContainsFunc(must[api.Agents](m.owner(), "GET /agents", "").Agents, func(a api.Agent) bool { return a.Name == name && len(a.Owes) > 0 })
}

func TestACancelCrossesALinkAndReportsWhatWasConfirmed(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	alice, worker := p.laptop.person("alice"), p.box.session("api")
	worker.become("busy") // an idle session that has read a question would earn its asker a notice
	p.laptop.awaitAgent("opencode-api@box", "busy")
	const to = "opencode-api@box"
	isWithdrawn := func(id uint64) {
		t.Helper()
		eventually(t, "the cancel to be confirmed", func() bool { return alice.cancel(id).States[to] == api.Cancelled })
	}

	question := must[api.Receipt](alice, "POST /send?ask=1&to="+to, "read in time")
	contains(t, worker.next(), "read in time")
	if got := alice.cancel(question.ID); got.InTime() || !got.Closed {
		t.Errorf("got %+v", got)
	}
	p.laptop.awaitState(question.ID, api.Read)
	eventually(t, "the question to close there", func() bool { return !p.box.owesAnswers(worker.name) })

	worker.owner().changes("POST /pause?name="+worker.name, worker.name)
	crossed := alice.send(to, "crossed")
	p.laptop.awaitState(crossed.ID, api.Held)
	isWithdrawn(crossed.ID)

	beforeTheCut := alice.send(to, "crossed before the cut")
	p.laptop.awaitState(beforeTheCut.ID, api.Held)
	p.signalCommand(syscall.SIGSTOP)
	onItsWay := alice.send(to, "on its way")
	plugIn := p.unplug()
	if got := alice.cancel(beforeTheCut.ID); got.InTime() || !slices.Equal(got.Unconfirmed, []string{to}) {
		t.Errorf("with the link down, got %+v", got)
	}
	alice.cancel(onItsWay.ID)
	if got := alice.cancel(alice.send(to, "never offered").ID); !got.InTime() {
		t.Errorf("of a message that never left, got %+v", got)
	}
	p.laptop.stop() // the cancels are stored
	plugIn()
	p.laptop.awaitLink("up")
	p.laptop.awaitState(beforeTheCut.ID, api.Cancelled)
	p.laptop.awaitState(onItsWay.ID, api.Cancelled)

	alice.send(to, "the only one left")
	worker.owner().changes("POST /resume?name="+worker.name, worker.name)
	contains(t, worker.next(), "the only one left")
	if unread := alice.inbox(); len(unread) > 0 {
		t.Errorf("the sender was told of her own cancels: %q", textsOf(unread))
	}
}

func TestACancelByThePersonThereIsADecline(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	alice, worker := p.laptop.person("alice"), p.box.session("api")
	p.laptop.awaitAgent("opencode-api@box", "idle")
	worker.owner().changes("POST /pause?name="+worker.name, worker.name)
	sent := must[api.Receipt](alice, "POST /send?fyi=1&to=opencode-api@box", "a note")
	p.laptop.awaitState(sent.ID, api.Held)
	there := must[api.LogPage](p.box.owner(), "GET /log", "").Messages[0]
	if got := p.box.owner().cancel(there.ID); !got.InTime() || !there.FYI {
		t.Errorf("got %+v for %+v", got, there)
	}
	p.laptop.awaitState(sent.ID, api.Declined)
}

func TestCancelsOfMessagesThatNeverCameCountTowardsTheRate(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	session := m.session("api")
	f := newLiar(m, api.AcceptHold)
	held := f.post(transport.Message{To: f.identity(session.name)})
	f.firstReport(held)
	cancelWith := func(first string) (last string) {
		list := []transport.StateReport{{Ref: first, State: api.Queued, Cancel: true}}
		for len(list) < 1000 {
			last = store.NewID()
			list = append(list, transport.StateReport{Ref: last, State: api.Queued, Cancel: true})
		}
		testkit.Must(t, f.conn.PutAwaited(list))
		return last
	}
	if got := f.firstReport(cancelWith(store.NewID())); !strings.HasPrefix(got, "cancelled") {
		t.Fatalf("within the burst, got %q", got)
	}
	excess := cancelWith(held)
	f.await("the cancel of a stored message", func() bool { return f.receipts[held].State == api.Cancelled })

	m.stop()
	stopped, err := store.Open(m.folder)
	testkit.Must(t, err)
	defer stopped.Close()
	if _, err := stopped.Incoming("box", excess); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("a cancel beyond the rate was stored: %v", err)
	}
}
