package trial

import (
	"testing"

	"agentrelay.invalid/relay/core/internal/relay/link/channel"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

func TestAClaimToBeAPersonDoesNotFreeTwoSessionsHere(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	api, web := m.session("api"), m.session("web")
	must[any](m.owner(), "POST /config?key=loop-limit", `"2"`)
	f := newLiar(m, wire.AcceptAll)
	f.announce(channel.Agent{Party: mallory, Kind: wire.Person, Status: "available"})
	m.awaitAgent("mallory@box", "available")
	api.send(web.name, "one")
	web.send(api.name, "two")
	f.fate(f.post(channel.Letter{FromKind: wire.Person, To: f.party(api.name)}))
	_, err := call[any](api, "POST /send?to="+web.name, "three")
	refused(t, err, "too_many_replies")
}

func TestAPersonThereCountsAsASessionUntilOneHereWrites(t *testing.T) {
	t.Parallel()
	for _, accept := range []wire.Accept{wire.AcceptReplies, wire.AcceptAll} {
		t.Run(string(accept), func(t *testing.T) {
			m := newMachine(t)
			session := m.session("api")
			must[any](m.owner(), "POST /config?key=loop-limit", `"2"`)
			f := newLiar(m, accept)
			f.announce(channel.Agent{Party: mallory, Kind: wire.Person, Status: "available"})
			m.awaitAgent("mallory@box", "available")
			session.send("mallory@box", "question")
			f.fate(f.post(channel.Letter{FromKind: wire.Person, To: f.party(session.name), ReplyTo: f.letter("question").Ref}))
			_, err := call[any](session, "POST /send?to=mallory@box", "another")
			refused(t, err, "too_many_replies")

			m.person("bob").send(session.name, "go on")
			session.send("mallory@box", "another")
			answer := f.post(channel.Letter{FromKind: wire.Person, To: f.party(session.name), ReplyTo: f.letter("another").Ref, Chain: 3})
			if fate := f.fate(answer); fate != "queued" {
				t.Errorf("the next answer is %s", fate)
			}
		})
	}
}
