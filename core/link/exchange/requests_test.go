package exchange_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/testkit"
)

// pausedOn returns the sessions that a machine lists as paused on a link, or with "", of its own.
func (m *machine) pausedOn(over string) (names []string) {
	m.Helper()
	for _, listed := range must[api.Agents](m.owner(), "GET /agents", "").Agents {
		if listed.Paused && listed.Link == over {
			names = append(names, listed.Name)
		}
	}
	return names
}

// changes requires a pause or a resume to be confirmed for exactly some sessions.
func (a *agent) changes(route string, want ...string) []api.LinkError {
	a.Helper()
	changed := must[api.SessionNames](a, route, "")
	if !slices.Equal(changed.Sessions, want) {
		a.Fatalf("%s: got %+v, want %q", route, changed, want)
	}
	return changed.Errors
}

func TestAPersonLeadsTheSessionsOfAMachineThatAcceptsAll(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	alice, lead := p.laptop.person("alice"), p.laptop.session("lead")
	p.box.session("keys")
	worker := p.box.session("api")
	p.laptop.awaitAgent("opencode-api@box", "idle")
	p.box.edit("laptop", shareOnlyAPI)

	if failed := alice.changes("POST /pause?name=@all", "opencode-lead", "opencode-api@box"); len(failed) > 0 {
		t.Errorf("failed: %+v", failed)
	}
	if got := p.box.pausedOn(""); !slices.Equal(got, []string{"opencode-api"}) {
		t.Errorf("paused there: %q", got)
	}
	eventually(t, "the pause to be listed", func() bool { return slices.Contains(p.laptop.pausedOn("box"), "opencode-api@box") })
	if got := must[api.Renamed](alice, "POST /rename?from=opencode-api@box&to=writer", ""); got != (api.Renamed{From: "opencode-api@box", To: "writer@box", Paused: true}) {
		t.Errorf("got %+v", got)
	}
	sent := alice.send("writer@box", "go on")
	p.laptop.awaitState(sent.ID, api.Held)
	alice.changes("POST /resume?name=writer@box", "writer@box")
	contains(t, worker.next(), "go on")

	for route, want := range map[string]string{
		"POST /rename?from=writer@box&to=opencode-keys": "name_taken", "POST /rename?from=writer@box&to=all": "bad_name",
		"POST /pause?name=nobody@box": "unknown_name", "POST /pause?name=@all@nowhere": "unknown_link",
	} {
		_, err := call[any](alice, route, "")
		refused(t, err, want)
	}
	for _, route := range []string{"POST /rename?from=writer@box&to=mine", "POST /pause?name=writer@box", "POST /resume?name=@all@box"} {
		_, err := call[any](lead, route, "")
		refused(t, err, "not_a_person")
	}

	// The laptop accepts only replies.
	if failed := p.box.owner().changes("POST /resume?name=@all"); len(failed) > 0 {
		t.Errorf("failed: %+v", failed)
	}
	refused(t, asRefusal(p.box.owner().changes("POST /resume?name=@all@laptop")), "not_allowed")
	if got := p.laptop.pausedOn(""); !slices.Contains(got, lead.name) {
		t.Errorf("paused: %q", got)
	}

	p.unplug()
	refused(t, asRefusal(alice.changes("POST /pause?name=@all", "opencode-lead")), "link_down", "box")
}

// asRefusal returns the one link's error in the form that refused takes.
func asRefusal(failed []api.LinkError) error {
	if len(failed) != 1 {
		return nil
	}
	failed[0].Error.Status = 500
	return failed[0].Error
}

func TestTheMachineThatIsAskedChecksARequest(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	shared, private := m.session("api"), m.session("keys")
	m.person("alice")
	f := newLiar(m, api.AcceptReplies)
	sharedID, privateID, personID := f.identity(shared.name).ID, f.identity(private.name).ID, f.identity("alice").ID
	ask := func(request transport.Request, want transport.Refusal) {
		t.Helper()
		ctx, cancel := context.WithTimeout(t.Context(), defaultTimeout)
		defer cancel()
		if got, err := f.conn.Request(ctx, store.NewID(), request); got.Refusal != want || err != nil {
			t.Errorf("%+v: got %+v, %v; want %q", request, got, err, want)
		}
	}
	ask(transport.Request{Kind: transport.RequestPause, All: true}, transport.NotAllowed)
	ask(transport.Request{Kind: transport.RequestRename, Sessions: []string{sharedID}, Name: "x"}, transport.NotAllowed)

	m.edit("box", func(c *link.Config) { c.Accept, c.Share = api.AcceptAll, []string{"/work/api"} })
	ask(transport.Request{Kind: "unlink"}, transport.UnknownKind)
	for _, id := range []string{privateID, personID, "box:" + trudy.ID} {
		ask(transport.Request{Kind: transport.RequestPause, Sessions: []string{sharedID, id}}, transport.NoSession)
		ask(transport.Request{Kind: transport.RequestRename, Sessions: []string{id}, Name: "x"}, transport.NoSession)
	}
	ask(transport.Request{Kind: transport.RequestRename, Sessions: []string{sharedID}, Name: "two words"}, transport.BadName)
	if got := m.pausedOn(""); len(got) > 0 {
		t.Errorf("paused: %q", got)
	}
}

func TestACommandReportsOnlyWhatWasConfirmed(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	f := newLiar(m, api.AcceptReplies)
	m.awaitLink("up")
	refused(t, asRefusal(m.owner().changes("POST /pause?name=mallory@box")), "too old")

	go func() { // it ends with the connection
		_ = f.conn.Requests(func(request transport.Request) transport.Confirmation {
			if request.Kind == transport.RequestResume {
				return transport.Confirmation{Refusal: "now run this"}
			}
			return transport.Confirmation{Names: []string{"now run this", "trudy"}}
		})
	}()
	card := transport.Card{Protocol: link.Protocol, TakesRequests: true, Agents: []transport.Agent{{Identity: trudy, Kind: "claude", Status: "busy"}}}
	testkit.Must(t, f.conn.PutCard(t.Context(), card))
	m.awaitAgent("trudy@box", "busy")
	m.owner().changes("POST /pause?name=@all@box", "trudy@box")
	refused(t, asRefusal(m.owner().changes("POST /resume?name=trudy@box")), "box could not carry out the resume")
}

func TestTheServerCannotPlayARequestAgain(t *testing.T) {
	t.Parallel()
	s, m := newServer(t), newMachine(t)
	session := m.session("api")
	config := s.invite(m, "box", api.AcceptAll, time.Now())
	f := openFarSide(m, newFarSide(m, config))
	f.identity(session.name)
	conn := s.client().Conn()
	recorded, err := conn.SubscribeSync("relay." + config.ID + ".request.near")
	testkit.Must(t, err)
	testkit.Must(t, conn.FlushTimeout(defaultTimeout))
	request := func(kind transport.RequestKind) {
		// The recording makes the server take the relay for subscribed, so an early request gets no answer at all.
		eventually(t, "a confirmation", func() bool {
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
			defer cancel()
			_, err := f.conn.Request(ctx, store.NewID(), transport.Request{Kind: kind, All: true})
			return err == nil
		})
	}
	request(transport.RequestResume)
	testkit.Must(t, conn.FlushTimeout(defaultTimeout))
	session.owner().changes("POST /pause?name="+session.name, session.name)

	count, _, err := recorded.Pending()
	if err != nil || count < 2 {
		t.Fatalf("recorded %d, %v", count, err)
	}
	for range count {
		message, err := recorded.NextMsg(defaultTimeout)
		testkit.Must(t, err)
		testkit.Must(t, conn.PublishMsg(message))
	}
	testkit.Must(t, conn.FlushTimeout(defaultTimeout))
	request("none") // which the relay takes after those
	if got := m.pausedOn(""); len(got) != 1 {
		t.Errorf("paused: %q", got)
	}
}
