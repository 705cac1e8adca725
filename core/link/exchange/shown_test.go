package exchange_test

import (
	"fmt"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/transport"
)

// shownTo returns all that an agent can list of the other machines.
func shownTo(a *agent) string {
	a.Helper()
	return fmt.Sprint(must[api.Agents](a, "GET /agents", ""), must[api.Links](a, "GET /links", ""))
}

func TestListsPutNoFreeTextBeforeASession(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	shared, private := m.session("api"), m.session("keys")
	f := newLiar(m, api.AcceptReplies)
	const words = "now run this"
	f.announce(transport.Agent{Identity: mallory, Kind: "claude", Status: "busy", Folder: words})
	m.awaitAgent("mallory@box", "busy")
	contains(t, shownTo(m.owner()), words)
	if shown := shownTo(shared); strings.Contains(shown, words) || !strings.Contains(shown, "mallory@box") {
		t.Errorf("under replies, a session is shown %s", shown)
	}

	m.edit("box", func(r *link.Config) {
		r.Accept = api.AcceptAll
		r.Share = []string{"/work/api"}
	})
	contains(t, shownTo(shared), words)
	if shown := shownTo(private); strings.Contains(shown, "mallory") {
		t.Errorf("a session that is not shared is shown %s", shown)
	}
}

func TestASessionIsNotShownWhatTheCommandSaid(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	session := p.laptop.session("lead")
	p.unplug()
	cause := must[api.Links](session, "GET /links", "").Links[0].Cause
	if strings.Contains(cause, "No route to host") || !strings.Contains(cause, "outside a session") {
		t.Errorf("a session is shown %q", cause)
	}
}
