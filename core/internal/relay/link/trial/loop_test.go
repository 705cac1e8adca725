package trial

import (
	"testing"

	"agentrelay.invalid/relay/core/internal/relay/link/channel"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

func TestAPersonThereIsNotStoppedByTheLoopLimitAndLiftsIt(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	alice, api, web := p.laptop.person("alice"), p.box.session("api"), p.box.session("web")
	must[any](p.box.owner(), "POST /config?key=loop-limit", `"2"`)
	p.laptop.awaitAgent("opencode-api@box", "idle")
	p.box.awaitAgent("alice@laptop", "available")
	api.send(web.name, "one")
	web.send(api.name, "two")
	_, err := call[any](api, "POST /send?to="+web.name, "three")
	refused(t, err, "too_many_replies")

	for turn := 1; turn <= 3; turn++ {
		api.send("alice@laptop", "what now?")
		alice.awaitInbox(turn)
		alice.send("opencode-api@box", "go on")
		api.awaitInbox(1 + turn)
	}
	api.send(web.name, "three")
}

func TestBelowAllAPersonThereCountsAsASession(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	session := m.session("api")
	must[any](m.owner(), "POST /config?key=loop-limit", `"2"`)
	f := newLiar(m, wire.AcceptReplies)
	f.announce(channel.Agent{Party: mallory, Kind: wire.Person, Status: "available"})
	m.awaitAgent("mallory@box", "available")
	session.send("mallory@box", "question")
	f.fate(f.post(channel.Letter{FromKind: wire.Person, To: f.party(session.name), ReplyTo: f.letter("question").Ref}))
	_, err := call[any](session, "POST /send?to=mallory@box", "another")
	refused(t, err, "too_many_replies")
}
