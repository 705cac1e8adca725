package exchange_test

import (
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link/transport"
)

func TestAClaimToBeAPersonDoesNotFreeTwoSessionsHere(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	apiSession, web := m.session("api"), m.session("web")
	must[any](m.owner(), "POST /config?key=loop-limit", `"2"`)
	f := newLiar(m, api.AcceptAll)
	f.announce(transport.Agent{Identity: mallory, Kind: api.Person, Status: "available"})
	m.awaitAgent("mallory@box", "available")
	apiSession.send(web.name, "one")
	web.send(apiSession.name, "two")
	f.firstReport(f.post(transport.Message{FromKind: api.Person, To: f.identity(apiSession.name)}))
	_, err := call[any](apiSession, "POST /send?to="+web.name, "three")
	refused(t, err, "too_many_replies")
}

func TestAPersonThereCountsAsASessionUntilOneHereWrites(t *testing.T) {
	t.Parallel()
	for _, accept := range []api.Accept{api.AcceptReplies, api.AcceptAll} {
		t.Run(string(accept), func(t *testing.T) {
			m := newMachine(t)
			session := m.session("api")
			must[any](m.owner(), "POST /config?key=loop-limit", `"2"`)
			f := newLiar(m, accept)
			f.announce(transport.Agent{Identity: mallory, Kind: api.Person, Status: "available"})
			m.awaitAgent("mallory@box", "available")
			session.send("mallory@box", "question")
			f.firstReport(f.post(transport.Message{FromKind: api.Person, To: f.identity(session.name), ReplyTo: f.message("question").Ref}))
			_, err := call[any](session, "POST /send?to=mallory@box", "another")
			refused(t, err, "too_many_replies")

			m.person("bob").send(session.name, "go on")
			session.send("mallory@box", "another")
			answer := f.post(transport.Message{FromKind: api.Person, To: f.identity(session.name), ReplyTo: f.message("another").Ref, Chain: 3})
			if firstReport := f.firstReport(answer); firstReport != "queued" {
				t.Errorf("the next answer is %s", firstReport)
			}
		})
	}
}
