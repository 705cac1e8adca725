package roster_test

import (
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/relaytest"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/testkit"
)

func TestOnlyAnAgentOnWhomNothingDependsIsForgotten(t *testing.T) {
	rig := relaytest.New(t)
	longAgo := time.Now().AddDate(-1, 0, 0)
	agent := func(id string, edit func(*store.Agent)) store.Agent {
		a := store.Agent{Identity: store.Identity{ID: id, Name: id}, Kind: "fake", Folder: "/old", Joined: longAgo, Seen: longAgo}
		edit(&a)
		return a
	}
	asIs := func(*store.Agent) {}
	person := func(a *store.Agent) { a.Kind = api.Person }
	lead := func(a *store.Agent) { a.Name, a.Derived = "lead", "fake-old" }
	kept := []store.Agent{
		agent("fake-api", asIs), // it received a message
		agent("sender", person),
		agent("paused", func(a *store.Agent) { a.Paused = true }),
		agent("last lead", func(a *store.Agent) { lead(a); a.Seen = longAgo.Add(time.Hour) }),
		agent("recent", func(a *store.Agent) { a.Seen = time.Now().AddDate(0, 0, -29) }),
	}
	forgotten := []store.Agent{agent("silent", asIs), agent("mistyped", person), agent("earlier lead", lead)}
	testkit.Must(t, rig.Store.ChangeAgents(append(kept, forgotten...), nil))
	message := store.Message{From: kept[1].Identity, To: []store.Recipient{{Identity: kept[0].Identity}}, Sent: longAgo}
	testkit.Must(t, rig.Store.Add(&message))
	testkit.Must(t, rig.Store.MarkRead("fake-api", message.ID))

	var err error
	rig.Roster, err = roster.Load(rig.Config)
	testkit.Must(t, err)
	testkit.Must(t, rig.Roster.Forget())
	for i, a := range append(kept, forgotten...) {
		if isKnown := rig.Roster.ByID(a.ID) != nil; isKnown != (i < len(kept)) {
			t.Errorf("%s: known = %v", a.ID, isKnown)
		}
	}
	if _, session := rig.Session(); session.Folder != "/api" {
		t.Errorf("the name is still kept for %s", session.Folder)
	}
}
