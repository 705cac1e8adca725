package mail

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/relaytest"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
)

// team is a relay's parts on the test's clock, with a lead, three workers and a person.
type team struct {
	*relaytest.Rig
	t       *testing.T
	tracker *Tracker
	office  *Office
	stop    func()
}

const lead = "fake-api"

var workers = []string{"fake-a", "fake-b", "fake-c"}

func newTeam(t *testing.T) *team {
	tm := &team{Rig: relaytest.New(t), t: t}
	process, _ := proc.Find(os.Getpid())
	for _, name := range workers {
		folder := "/" + strings.TrimPrefix(name, "fake-")
		tm.Fake.Others = append(tm.Fake.Others, tool.Session{ID: name, Token: name, Process: process, Folder: folder, Status: api.StatusBusy, Rights: api.Confined, Inbox: tm.Fake})
	}
	tm.start()
	t.Cleanup(func() { tm.stop() })
	_, err := tm.Roster.Visit(roster.Agent{Agent: store.Agent{Identity: store.Identity{Name: "alice"}}})
	testkit.Must(t, err)
	return tm
}

// start keeps nothing but the store, as a new relay does.
func (tm *team) start() {
	var err error
	tm.Roster, err = roster.Load(tm.Config)
	testkit.Must(tm.t, err)
	tm.tracker = &Tracker{Store: tm.Store, Roster: tm.Roster, Gate: Gate{tm.Store, tm.Roster}, Log: tm.Log}
	tm.office = &Office{Store: tm.Store, Roster: tm.Roster, Gate: Gate{tm.Store, tm.Roster}, Outcomes: tm.tracker}
	ctx, cancel := context.WithCancel(tm.t.Context())
	var running sync.WaitGroup
	running.Go(func() { tm.tracker.Run(ctx) })
	running.Go(func() { tm.Roster.Run(ctx) })
	tm.stop = func() {
		cancel()
		running.Wait()
	}
}

func (tm *team) view() roster.View {
	time.Sleep(time.Millisecond) // or the last scan would count as a new one
	v, err := tm.Roster.LookAfresh()
	testkit.Must(tm.t, err)
	return v
}

func (tm *team) member(name string) roster.Agent {
	m, _ := tm.view().Named(name)
	return m
}

func (tm *team) send(from string, draft Draft) uint64 {
	tm.t.Helper()
	draft.Text = "text"
	receipt, err := tm.office.Submit(tm.member(from), draft)
	testkit.Must(tm.t, err)
	return receipt.ID
}

// read marks all that an agent has as read, and returns the notices among it.
func (tm *team) read(name string) (notices []string) {
	reader := tm.member(name)
	unread, err := tm.Store.Unread(reader.ID, 0)
	testkit.Must(tm.t, err)
	for _, m := range unread {
		testkit.Must(tm.t, tm.Store.MarkRead(reader.ID, m.ID))
		if m.Purpose == api.PurposeNotice {
			notices = append(notices, m.Text)
		}
	}
	return notices
}

func (tm *team) set(worker string, change func(*tool.Session)) {
	tm.Fake.Lock()
	defer tm.Fake.Unlock()
	change(&tm.Fake.Others[slices.IndexFunc(tm.Fake.Others, func(s tool.Session) bool { return s.ID == worker })])
}

func (tm *team) setStatus(worker string, status api.Status) {
	tm.set(worker, func(s *tool.Session) { s.Status = status })
}

func (tm *team) kill(worker string) {
	tm.Fake.Lock()
	defer tm.Fake.Unlock()
	tm.Fake.Others = slices.DeleteFunc(tm.Fake.Others, func(s tool.Session) bool { return s.ID == worker })
}

// hears waits, and requires the lead to have had one notice with all of wants, or with none, no notice.
func (tm *team) hears(after time.Duration, wants ...string) {
	tm.t.Helper()
	time.Sleep(after)
	notices := tm.read(lead)
	if len(notices) != min(len(wants), 1) {
		tm.t.Fatalf("got the notices %q, want one with %q", notices, wants)
	}
	for _, want := range wants {
		if !strings.Contains(notices[0], want) {
			tm.t.Errorf("missing %q in %q", want, notices[0])
		}
	}
}
