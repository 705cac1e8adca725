package mail

import (
	"context"
	"maps"
	"os"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/relaytest"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
)

func TestAWatcherHearsHeartbeatsThroughTrafficThatItDoesNotWant(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rig := relaytest.New(t)
		v, session := rig.Session()
		log := newHistory(rig)
		watcher, err := log.Watch(v, session, LogQuery{FromNow: true})
		testkit.Must(t, err)
		ctx, stop := context.WithTimeout(t.Context(), api.DefaultTimeout)
		defer stop()
		go func() {
			for ctx.Err() == nil {
				rig.Store.Events.Publish(store.Stored, "", 0)
				time.Sleep(eventGap / 3)
			}
		}()
		heartbeats := 0
		watcher.Run(ctx, func(event *api.Event) error {
			if event == nil {
				heartbeats++
			}
			return nil
		})
		time.Sleep(eventGap) // for the traffic to end
		if heartbeats < 2 {
			t.Errorf("got %d heartbeats in the time after which a client gives up", heartbeats)
		}
	})
}

func TestAWatcherFollowsAKeptMessageToTheNextHolderOfItsRole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rig := relaytest.New(t)
		process, _ := proc.Find(os.Getpid())
		runWriter := func(id string) roster.Agent {
			rig.Fake.Others = []tool.Session{{ID: id, Token: id, Process: process, Folder: "/docs", Inbox: rig.Fake}}
			time.Sleep(time.Second) // the last scan goes out of date
			v, _ := rig.Session()
			writer, err := v.Named("fake-docs")
			testkit.Must(t, err)
			return writer
		}
		first := runWriter("today")
		_, err := rig.Roster.Rename(first.Name, "writer")
		testkit.Must(t, err)
		rig.Fake.Others = nil
		time.Sleep(time.Second)
		v, sender := rig.Session()
		testkit.Must(t, rig.Roster.Edit(first.ID, func(m *roster.Agent) { m.Expected = true }))
		kept := store.Message{From: sender.Identity, To: []store.Recipient{{Identity: first.Identity, Ref: "ref"}}, Later: true}
		testkit.Must(t, rig.Store.Add(&kept))

		log := newHistory(rig)
		watcher, err := log.Watch(v, sender, LogQuery{FromNow: true, States: true})
		testkit.Must(t, err)
		listener := rig.Store.Events.Listen(func(store.Event) bool { return true })
		expect := func(want api.State) {
			t.Helper()
			event, _, err := watcher.look(listener.Take())
			if got := event.Changed[kept.ID].State; got != want || err != nil {
				t.Errorf("the watcher is told %q, want %q: %v", got, want, err)
			}
		}
		expect(api.Kept)
		heir := runWriter("tomorrow")
		expect(api.Queued)
		testkit.Must(t, rig.Store.MarkRead(heir.ID, kept.ID))
		expect(api.Read)
	})
}

func TestAWatcherIsToldOnlyWhatIsTrueAfterACancelOrAClean(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tm := newTeam(t)
		question := tm.send(lead, Draft{To: "fake-a"})
		tm.read("fake-a")
		reply := tm.send("fake-a", Draft{To: lead, ReplyTo: question})
		unread := tm.send(lead, Draft{To: "fake-b"})
		watcher, err := newHistory(tm.Rig).Watch(tm.view(), tm.member("alice"), LogQuery{FromNow: true, States: true})
		testkit.Must(t, err)
		listener := tm.Store.Events.Listen(func(store.Event) bool { return true })
		expect := func(want map[uint64]api.State) {
			t.Helper()
			event, _, err := watcher.look(listener.Take())
			if !maps.EqualFunc(event.Changed, want, func(got api.StateSummary, want api.State) bool { return got.State == want }) || err != nil {
				t.Errorf("the watcher is told %+v, want %v: %v", event.Changed, want, err)
			}
		}
		expect(map[uint64]api.State{question: api.Replied, reply: api.Queued, unread: api.Queued})
		_, err = tm.Store.Cancel(reply, nil)
		testkit.Must(t, err)
		expect(map[uint64]api.State{question: api.Read, reply: api.Cancelled})
		var doomed store.IDSet
		doomed.Add(unread)
		_, err = tm.Store.Delete(doomed, false)
		testkit.Must(t, err)
		expect(nil)
	})
}

func TestAMessageIsPartlyReadUntilItsLastPage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rig := relaytest.New(t)
		v, reader := rig.Session()
		long := store.Message{From: reader.Identity, To: []store.Recipient{{Identity: reader.Identity, Ref: "ref"}}}
		testkit.Must(t, rig.Store.Add(&long))
		log := newHistory(rig)
		watcher, err := log.Watch(v, reader, LogQuery{FromNow: true, States: true})
		testkit.Must(t, err)
		listener := rig.Store.Events.Listen(func(store.Event) bool { return true })
		for page, want := range [][]string{{reader.Name}, nil} {
			testkit.Must(t, rig.Store.MarkPageRead(reader.ID, long.ID, page+1, 2))
			testkit.Must(t, rig.Store.MarkRead(reader.ID, long.ID))
			event, _, err := watcher.look(listener.Take())
			testkit.Must(t, err)
			if got := event.Changed[long.ID]; got.State != api.Read || !slices.Equal(got.PartlyRead, want) {
				t.Errorf("after page %d of 2, the watcher is told %+v", page+1, got)
			}
		}
	})
}

func newHistory(rig *relaytest.Rig) *History {
	gate := Gate{rig.Store, rig.Roster}
	return &History{Store: rig.Store, Roster: rig.Roster, Gate: gate, Outcomes: &Tracker{Store: rig.Store, Roster: rig.Roster, Gate: gate}}
}
