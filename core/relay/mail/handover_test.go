package mail

import (
	"testing"
	"testing/synctest"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/relaytest"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/testkit"
)

func withFakeTool(t *testing.T) (*Deliverer, *relaytest.Rig) {
	rig := relaytest.New(t)
	return &Deliverer{Store: rig.Store, Roster: rig.Roster, Gate: Gate{rig.Store, rig.Roster}, Log: rig.Log}, rig
}

// attempt hands over what is queued, if anything is.
func attempt(t *testing.T, s *Deliverer, v roster.View, session roster.Agent, c *courier) {
	queued, err := s.dueForInbox(v, session)
	testkit.Must(t, err)
	if len(queued) > 0 {
		_, err = s.handOver(v, session, queued, c)
		testkit.Must(t, err)
	}
}

func TestAPointerGoesOnceThoughTheStoreCannotNoteIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, rig := withFakeTool(t)
		rig.Fake.Status = api.StatusBusy
		_, session := rig.Session()
		testkit.Must(t, rig.Store.Add(&store.Message{To: []store.Recipient{{Identity: session.Identity, Ref: "ref"}}}))
		restore := rig.FailWrites()
		go s.Run(t.Context())
		t.Cleanup(synctest.Wait)

		time.Sleep(time.Minute)
		if forPlugin, _ := s.Collect(rig.Session()); forPlugin != "" {
			t.Errorf("a hook or plugin would be handed it again:\n%s", forPlugin)
		}
		restore()
		time.Sleep(time.Minute)
		synctest.Wait()
		queued, err := rig.Store.Queued(session.ID, 1, func(store.Delivery) bool { return true })
		if len(rig.Fake.Handed) != 1 || len(queued) != 0 || err != nil {
			t.Errorf("handed %d times, with %d still queued: %v", len(rig.Fake.Handed), len(queued), err)
		}
	})
}
