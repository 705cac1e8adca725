package exchange_test

import (
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/transport"
)

func TestAClaimToBeAPersonDoesNotFreeTwoSessionsHere(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	apiSession, web := m.session("api"), m.session("web")
	must[any](m.owner(), "POST /config?key=loop-limit", `"2"`)
	f := newLiar(m, api.AcceptReplies)
	f.announce(transport.Agent{Identity: mallory, Kind: api.Person, Status: "available"})
	m.awaitAgent("mallory@box", "available")
	apiSession.send(web.name, "one")
	web.send(apiSession.name, "two")
	f.firstReport(f.post(transport.Message{FromKind: api.Person, To: f.identity(apiSession.name)}))
	_, err := call[any](apiSession, "POST /send?to="+web.name, "three")
	refused(t, err, "too_many_replies")
}

func TestAPersonThereCountsAsOneOnlyAtTheLevelAll(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	session := m.session("api")
	must[any](m.owner(), "POST /config?key=loop-limit", `"2"`)
	f := newLiar(m, api.AcceptReplies)
	f.announce(transport.Agent{Identity: mallory, Kind: api.Person, Status: "available"}, transport.Agent{Identity: trudy, Kind: "claude", Status: "idle"})
	m.awaitAgent("mallory@box", "available")
	to := f.identity(session.name)
	session.send("mallory@box", "question")
	f.firstReport(f.post(transport.Message{FromKind: api.Person, To: to, ReplyTo: f.message("question").Ref}))
	_, err := call[any](session, "POST /send?to=mallory@box", "another")
	refused(t, err, "too_many_replies")

	m.person("bob").send(session.name, "go on")
	session.send("mallory@box", "another")
	answer := f.post(transport.Message{FromKind: api.Person, To: to, ReplyTo: f.message("another").Ref, Chain: 3})
	if firstReport := f.firstReport(answer); firstReport != "queued" {
		t.Errorf("the next answer is %s", firstReport)
	}

	m.edit("box", func(c *link.Config) { c.Accept = api.AcceptAll })
	for range 3 {
		session.send("mallory@box", "and another")
		if firstReport := f.firstReport(f.post(transport.Message{FromKind: api.Person, To: to})); firstReport != "queued" {
			t.Fatalf("at the level all, the person's message is %s", firstReport)
		}
	}
	// A session there is still stopped, until the person there writes.
	f.firstReport(f.post(transport.Message{From: trudy, To: to, Chain: 1}))
	_, err = call[any](session, "POST /send?to=trudy@box", "thanks")
	refused(t, err, "too_many_replies")
	f.firstReport(f.post(transport.Message{FromKind: api.Person, To: to}))
	session.send("trudy@box", "thanks")
}
