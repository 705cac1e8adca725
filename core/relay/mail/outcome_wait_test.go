package mail

import (
	"testing"
	"testing/synctest"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/testkit"
)

// noLinks is a machine whose links have all been removed.
type noLinks struct{ oneLink }

func (noLinks) Find(string) (api.Link, bool) { return api.Link{}, false }

// waitFails requires the lead's wait for a reply to be refused with a code.
func (tm *team) waitFails(question uint64, code string) {
	tm.t.Helper()
	update, err := tm.tracker.AwaitUpdate(tm.t.Context(), tm.view(), tm.member(lead), question, 0, "")
	if refused, ok := problem.AsRefusal(err); !ok || refused.Code != code {
		tm.t.Errorf("got %+v, %v, want the code %s", update, err, code)
	}
}

func TestASetbackThatEndsAWaitBringsNoNotice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tm := newTeam(t)
		far := tm.linkTo(api.AcceptReplies)
		awaited, other := tm.send(lead, Draft{To: "far@box", Waits: true}), tm.send(lead, Draft{To: "far@box"})
		decline := func(id uint64) {
			testkit.Must(t, tm.Store.NoteReportedStates(map[store.DeliveryKey]store.ReportedState{{To: far, ID: id}: {State: api.Declined}}))
		}
		decline(awaited)
		tm.waitFails(awaited, "declined")
		tm.hears(time.Hour)
		decline(other)
		tm.hears(time.Minute, "Message 2: a person on box declined")
	})
}

func TestAWaitSaysThatTheLinkOfAQuestionThatWasReadIsGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tm := newTeam(t)
		far := tm.linkTo(api.AcceptReplies)
		question := tm.send(lead, Draft{To: "far@box", Waits: true})
		testkit.Must(t, tm.Store.NoteReportedStates(map[store.DeliveryKey]store.ReportedState{{To: far, ID: question}: {State: api.Read}}))
		testkit.Must(t, tm.Store.CloseLink("box"))
		testkit.Must(t, tm.Roster.SetLinked("box", nil))
		tm.stop() // so that nothing reads the links as they change
		tm.tracker.Links = noLinks{}
		tm.waitFails(question, "unknown_link")
	})
}
