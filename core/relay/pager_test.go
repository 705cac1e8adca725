package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/relaytest"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/testkit"
)

// desk is a pager on the test's clock, with a session, a person, and a command that only takes notes.
type desk struct {
	*relaytest.Rig
	t      *testing.T
	pager  *pager
	person roster.Agent
	stop   func()

	mu      sync.Mutex
	paged   []pageEvent
	failure error
}

func atDesk(t *testing.T, test func(*desk)) {
	synctest.Test(t, func(t *testing.T) {
		d := &desk{Rig: relaytest.New(t), t: t}
		d.Host.Env = []string{"USER=sam"}
		var err error
		d.person, err = d.Roster.Visit(roster.Agent{Agent: store.Agent{Identity: store.Identity{Name: "alice"}}})
		testkit.Must(t, err)
		d.start()
		defer func() { d.stop() }()
		d.send(store.Message{Text: "from before it was set"}, d.person)
		d.set("command")
		test(d)
	})
}

// start keeps nothing but the store, as a new relay does.
func (d *desk) start() {
	var err error
	d.Roster, err = roster.Load(d.Config)
	testkit.Must(d.t, err)
	d.pager, err = newPager(d.Host, d.Folder, d.Store, d.Roster, d.Log)
	testkit.Must(d.t, err)
	d.pager.run = func(_ context.Context, _ store.PagerState, e pageEvent) error {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.paged = append(d.paged, e)
		return d.failure
	}
	ctx, cancel := context.WithCancel(d.t.Context())
	var running sync.WaitGroup
	running.Go(func() { d.pager.Run(ctx) })
	d.stop = func() {
		cancel()
		running.Wait()
	}
}

func (d *desk) restart() {
	d.stop()
	d.start()
}

func (d *desk) set(command string) {
	_, err := d.pager.configure(command, nil)
	testkit.Must(d.t, err)
}

func (d *desk) send(m store.Message, to ...roster.Agent) uint64 {
	_, session := d.Session()
	m.From = cmp.Or(m.From, session.Identity)
	m.Sent = time.Now()
	for _, recipient := range to {
		m.To = append(m.To, store.Recipient{Identity: recipient.Identity})
	}
	testkit.Must(d.t, d.Store.Add(&m))
	return m.ID
}

func (d *desk) setStatus(status api.Status) {
	d.Fake.Lock()
	defer d.Fake.Unlock()
	d.Fake.Status = status
}

func (d *desk) failWith(err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.failure = err
}

// take waits, and returns what was paged since the last take.
func (d *desk) take(after time.Duration) []pageEvent {
	time.Sleep(after)
	synctest.Wait()
	d.mu.Lock()
	defer d.mu.Unlock()
	paged := d.paged
	d.paged = nil
	return paged
}

func (d *desk) hears(after time.Duration, titles ...string) {
	d.t.Helper()
	var got []string
	for _, e := range d.take(after) {
		got = append(got, e.Title)
	}
	if !slices.Equal(got, titles) {
		d.t.Fatalf("paged %q, want %q", got, titles)
	}
}

func TestOnlyWhatAPersonHasNotSeenIsPagedAndOnlyOnce(t *testing.T) {
	atDesk(t, func(d *desk) {
		_, session := d.Session()
		d.send(store.Message{Text: "between sessions"}, session)
		d.send(store.Message{Text: "half way", Purpose: api.PurposeProgress}, d.person)
		d.send(store.Message{Text: "the user wrote it", From: store.Identity{ID: "sam", Name: "sam"}}, d.person)
		printed := d.send(store.Message{Text: "a reply that was waited for"}, d.person)
		d.hears(time.Second)
		testkit.Must(t, d.Store.MarkRead(d.person.ID, printed))
		d.hears(time.Minute)

		d.send(store.Message{Text: "may I?", Ask: true}, d.person)
		d.send(store.Message{Text: "a loop", Purpose: api.PurposeNotice}, d.person)
		d.hears(4*time.Second, "Question from @fake-api", "Notice from relay")

		d.send(store.Message{Text: "just before the relay stops"}, d.person)
		d.restart()
		d.hears(time.Minute, "Message from @fake-api")
		d.restart()
		d.hears(time.Minute)
	})
}

func TestAPromptThatLastsIsPagedOnce(t *testing.T) {
	atDesk(t, func(d *desk) {
		d.setStatus(api.StatusWaiting)
		d.hears(3 * time.Second)
		d.setStatus(api.StatusBusy)
		d.hears(time.Minute)

		d.setStatus(api.StatusWaiting)
		d.hears(2*promptScanInterval, "@fake-api needs you")
		d.restart()
		d.hears(time.Hour)

		d.setStatus(api.StatusBusy)
		d.hears(promptScanInterval)
		d.setStatus(api.StatusWaiting)
		d.hears(2*promptScanInterval, "@fake-api needs you")
	})
}

func TestTheRateLimitAccountsForEveryEvent(t *testing.T) {
	atDesk(t, func(d *desk) {
		const sent = 120
		for i := range sent {
			d.send(store.Message{Text: fmt.Sprint("number ", i)}, d.person)
			time.Sleep(time.Second / 4)
		}
		paged := d.take(time.Minute)
		total := 0
		for _, e := range paged {
			total += max(1, e.Count)
		}
		if total != sent || len(paged) > pageBurst+4 {
			t.Errorf("%d runs told of %d events", len(paged), total)
		}
	})
}

func TestAFailureIsKeptUntilARunWorks(t *testing.T) {
	atDesk(t, func(d *desk) {
		d.failWith(errors.New("exit status 7"))
		d.send(store.Message{Text: "one"}, d.person)
		d.send(store.Message{Text: "two"}, d.person)
		d.take(time.Minute)
		d.restart()
		if failure := d.pager.Failure(); !strings.Contains(failure, "exit status 7") || !strings.Contains(failure, "missed: 2") {
			t.Errorf("got %q", failure)
		}
		d.failWith(nil)
		d.send(store.Message{Text: "three"}, d.person)
		d.take(time.Minute)
		if failure := d.pager.Failure(); failure != "" {
			t.Errorf("got %q", failure)
		}
	})
}

func TestWithNoCommandItLooksForNothing(t *testing.T) {
	atDesk(t, func(d *desk) {
		d.set("")
		d.hears(time.Minute)
		before := d.Fake.Searches
		d.hears(time.Hour)
		if d.Fake.Searches != before {
			t.Errorf("it searched %d times", d.Fake.Searches-before)
		}
	})
}

func TestAPromptOnAMachineThatWeLeadIsPagedOnce(t *testing.T) {
	atDesk(t, func(d *desk) {
		list := func(link string, isSupervised bool) {
			far := roster.NewLinkedAgent(link, "id", "far", "fake")
			far.Status, far.FolderThere, far.Supervised = api.StatusWaiting, "/srv/api", isSupervised
			testkit.Must(t, d.Roster.SetLinked(link, []roster.Agent{far}))
		}
		list("bob", false)
		list("box", true)
		if paged := d.take(time.Minute); len(paged) != 1 || paged[0].Title != "@far@box needs you" || paged[0].Text != "It waits at a prompt in /srv/api on box." {
			t.Fatalf("paged %+v", paged)
		}
		testkit.Must(t, d.Roster.SetOffline("box"))
		d.hears(time.Minute)
		list("box", true)
		d.hears(time.Minute)
	})
}

func TestAFinishedTurnIsPagedOnceAndOnlyIfAskedFor(t *testing.T) {
	atDesk(t, func(d *desk) {
		finish := func() {
			d.Fake.Lock()
			defer d.Fake.Unlock()
			d.Fake.Finished = []api.FinishedTurn{{Ended: time.Now(), Closing: "a secret"}}
		}
		finish()
		if paged := d.take(2 * time.Minute); len(paged) != 0 {
			t.Errorf("unasked, it paged %+v", paged)
		}
		_, err := d.Store.SetSetting("notify-finished", new("on"))
		testkit.Must(t, err)
		if paged := d.take(10 * time.Second); len(paged) != 0 {
			t.Errorf("it paged an old turn: %+v", paged)
		}
		finish()
		paged := d.take(10 * time.Second)
		if len(paged) != 1 || paged[0].Kind != kindFinished || paged[0].From != "fake-api" || strings.Contains(paged[0].Text, "secret") {
			t.Errorf("it paged %+v", paged)
		}
		d.restart()
		d.send(store.Message{Text: "for your information", FYI: true}, d.person)
		if paged := d.take(2 * time.Minute); len(paged) != 0 {
			t.Errorf("after a restart and an FYI, it paged %+v", paged)
		}
	})
}
