package mail

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/relaytest"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/testkit"
)

// notified is an idle session, and a relay that hands it pointers on the test's clock.
type notified struct {
	*relaytest.Rig
	t      *testing.T
	office *Office
}

func withNotified(t *testing.T, quiet bool, test func(notified)) {
	synctest.Test(t, func(t *testing.T) {
		deliverer, rig := withFakeTool(t)
		rig.Fake.TakesQuietly = quiet
		rig.Fake.Output.Bytes = 10_000
		tracker := &Tracker{Store: rig.Store, Roster: rig.Roster, Gate: deliverer.Gate, Log: rig.Log}
		rig.Session()
		go deliverer.Run(t.Context())
		t.Cleanup(synctest.Wait)
		test(notified{rig, t, &Office{Store: rig.Store, Roster: rig.Roster, Gate: deliverer.Gate, Outcomes: tracker}})
	})
}

func (n notified) send(text string, fyi bool) {
	ci, err := n.Roster.Visit(roster.Agent{Agent: store.Agent{Identity: store.Identity{Name: "ci"}}})
	testkit.Must(n.t, err)
	_, err = n.office.Submit(ci, Draft{To: "fake-api", Text: text, FYI: fyi})
	testkit.Must(n.t, err)
	time.Sleep(time.Second)
	synctest.Wait()
}

var readCommand = regexp.MustCompile(`(?:read & reply|your information): .*([0-9a-f]{12})`)

// follow runs the first read command in a text, as the session's model would.
func (n notified) follow(text string) string {
	v, session := n.Session()
	read, err := n.office.Read(v, session, readCommand.FindStringSubmatch(text)[1])
	testkit.Must(n.t, err)
	return read.Text
}

func (n notified) unread() int {
	_, session := n.Session()
	count, err := n.Store.CountUnread(session.ID)
	testkit.Must(n.t, err)
	return count
}

func TestFYIsWakeNobodyAndAreReadTogether(t *testing.T) {
	withNotified(t, true, func(n notified) {
		for i := range 10 {
			n.send(fmt.Sprint("commit ", i), true)
		}
		time.Sleep(time.Hour) // past every reminder
		synctest.Wait()
		if len(n.Fake.Handed) != 0 || len(n.Fake.HandedQuietly) != 1 {
			t.Fatalf("woken by %q, and told quietly %q", n.Fake.Handed, n.Fake.HandedQuietly)
		}
		text := n.follow(n.Fake.HandedQuietly[0])
		if strings.Count(text, "\ncommit ") != 10 || strings.Contains(text, "[reply:") || n.unread() != 0 {
			t.Errorf("%d are unread after:\n%s", n.unread(), text)
		}
		n.send("one more", true)
		if len(n.Fake.HandedQuietly) != 2 {
			t.Errorf("told quietly %q", n.Fake.HandedQuietly)
		}
	})
}

func TestAnFYIAfterATurnThatReadNothingGetsAPointer(t *testing.T) {
	withNotified(t, true, func(n notified) {
		n.send("first", true)
		n.change(func() { n.Fake.Turns++ })
		n.send("second", true)
		if len(n.Fake.HandedQuietly) != 2 {
			t.Fatalf("told quietly %q", n.Fake.HandedQuietly)
		}
		if text := n.follow(n.Fake.HandedQuietly[1]); !strings.Contains(text, "\nfirst\n") || n.unread() != 0 {
			t.Errorf("%d are unread after:\n%s", n.unread(), text)
		}
	})
}

// change alters the session while the relay runs, and gives the relay time to notice by itself.
func (n notified) change(edit func()) {
	n.Fake.Lock()
	edit()
	n.Fake.Unlock()
	time.Sleep(time.Minute)
	synctest.Wait()
}

func TestAnFYIWaitsForTheEndOfATurn(t *testing.T) {
	withNotified(t, true, func(n notified) {
		n.change(func() { n.Fake.Status = api.StatusBusy })
		n.send("a commit", true)
		if len(n.Fake.HandedQuietly) != 0 {
			t.Fatalf("told during a turn: %q", n.Fake.HandedQuietly)
		}
		n.change(func() { n.Fake.Status = api.StatusIdle })
		if len(n.Fake.Handed) != 0 || len(n.Fake.HandedQuietly) != 1 {
			t.Errorf("woken by %q, and told quietly %q", n.Fake.Handed, n.Fake.HandedQuietly)
		}
	})
}

func TestALostPointerToAnFYIIsRepeatedAFewTimes(t *testing.T) {
	withNotified(t, true, func(n notified) {
		n.send("a commit", true)
		for range 10 {
			n.change(func() { n.Fake.Turns++ })
		}
		if len(n.Fake.Handed) != 0 || len(n.Fake.HandedQuietly) != 1+len(reminderDelays) {
			t.Errorf("woken by %q, and told quietly %q", n.Fake.Handed, n.Fake.HandedQuietly)
		}
	})
}

func TestWithNoQuietWayFYIsComeWithTheNextMessage(t *testing.T) {
	withNotified(t, false, func(n notified) {
		for range maxPointers + 5 { // so many must not keep the other message from its turn
			n.send("a commit", true)
		}
		if len(n.Fake.Handed) != 0 {
			t.Fatalf("woken by %q", n.Fake.Handed)
		}
		n.send("a task", false)
		if len(n.Fake.Handed) != 1 || len(readCommand.FindAllString(n.Fake.Handed[0], -1)) != 2 || !api.IsPointers(n.Fake.Handed[0]) {
			t.Fatalf("woken by %q", n.Fake.Handed)
		}
		seen := 0
		for text := n.Fake.Handed[0]; readCommand.MatchString(text); {
			text = n.follow(text)
			seen += strings.Count(text, "\na commit\n")
			if len(text) > n.Fake.Output.Bytes {
				t.Errorf("a read prints %d bytes", len(text))
			}
		}
		if seen != maxPointers+5 || n.unread() != 1 {
			t.Errorf("saw %d, with %d unread", seen, n.unread())
		}
	})
}

func TestAnFYIAsksForNothing(t *testing.T) {
	for _, draft := range []Draft{{Ask: true}, {Waits: true}, {Purpose: api.PurposeProgress}} {
		draft.Text, draft.To, draft.FYI = "text", "fake-api", true
		if _, err := new(Office).Submit(roster.Agent{}, draft); !isRefusal(err) {
			t.Errorf("%+v: %v", draft, err)
		}
	}
}
