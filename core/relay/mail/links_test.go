package mail

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/testkit"
)

// oneLink is a link to box that is up, with its level.
type oneLink api.Accept

func (l oneLink) Find(name string) (api.Link, bool) {
	return api.Link{Name: name, State: api.LinkUp, Accept: api.Accept(l)}, name == "box"
}

func (oneLink) Shares(roster.Agent, string) bool { return true }

// linkTo gives the team a link with the session far@box, and returns that session's id.
func (tm *team) linkTo(level api.Accept) string {
	tm.office.Links = oneLink(level)
	far := roster.NewLinkedAgent("box", store.NewID(), "far", "fake")
	far.Status, far.Rights = api.StatusBusy, api.Confined
	testkit.Must(tm.t, tm.Roster.SetLinked("box", []roster.Agent{far}))
	testkit.Must(tm.t, tm.Store.SetAppliedLevel("box", level))
	return far.ID
}

func TestAReceiptMentionsAWaitOfOverAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tm := newTeam(t)
		tm.linkTo(api.AcceptReplies)
		for _, step := range []struct {
			after time.Duration
			want  string
		}{{0, ""}, {50 * time.Second, ""}, {5 * time.Minute, "Earlier messages for box have waited 5m to cross, and this one goes after them."}} {
			time.Sleep(step.after)
			receipt, err := tm.office.Submit(tm.member("alice"), Draft{To: "far@box", Text: "text"})
			if got := strings.Join(receipt.Notices, ""); got != step.want || err != nil {
				t.Errorf("after %v: %q, %v", step.after, got, err)
			}
		}
	})
}

func TestASenderHearsOfEachSetbackOnce(t *testing.T) {
	held, unread := store.ReportedState{State: api.Held, Reason: api.ForApproval}, store.ReportedState{State: api.Unread}
	synctest.Test(t, func(t *testing.T) {
		tm := newTeam(t)
		far := tm.linkTo(api.AcceptReplies)
		report := func(id uint64, state store.ReportedState) {
			testkit.Must(t, tm.Store.NoteReportedStates(map[store.DeliveryKey]store.ReportedState{{To: far, ID: id}: state}))
		}
		first, brief := tm.send(lead, Draft{To: "far@box"}), tm.send(lead, Draft{To: "far@box"})
		report(brief, held)
		report(brief, unread)
		tm.hears(time.Minute)
		report(first, held)
		tm.hears(time.Minute, "Message 1 to @far@box is held")
		report(first, unread)
		report(first, held)
		tm.hears(time.Minute)

		// A held message never runs out, so nobody is said to have declined it.
		time.Sleep(time.Hour)
		testkit.Must(t, tm.Store.Prune(time.Now()))
		report(first, store.ReportedState{State: api.Declined})
		tm.stop()
		tm.start()
		tm.linkTo(api.AcceptReplies)
		tm.hears(time.Minute, "Message 1: a person on box declined")

		for range 20 {
			tm.send(lead, Draft{To: "far@box"})
		}
		testkit.Must(t, tm.Store.CloseLink("box"))
		tm.hears(time.Minute, "Message 2: it is not known", "11 more have failed")
		tm.hears(time.Hour)

		tm.linkTo(api.AcceptHold)
		tm.send(lead, Draft{To: "far@box"})
		testkit.Must(t, tm.Store.CloseLink("box"))
		tm.hears(time.Minute)
	})
}
