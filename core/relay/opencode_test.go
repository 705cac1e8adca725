package relay_test

import (
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/testkit"
)

func TestOpenCodeIsOfferedAPointerUntilItConfirms(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.openCode("opencode-web", "a idle")
	alice := r.person("alice")
	alice.dm("opencode-web", "first")
	first, err := r.poll(t.Context(), nil, "a idle")
	testkit.Must(t, err)

	r.stop()
	same(t, r.names(), "opencode-web alice")
	again, err := r.poll(t.Context(), nil, "a idle")
	testkit.Must(t, err)
	same(t, again, first)

	alice.dm("opencode-web", "second")
	second, err := r.poll(t.Context(), []string{first[0].Ref}, "a busy")
	testkit.Must(t, err)
	same(t, len(second), 1)
	r.contains(r.shell("AGENT_RELAY_SESSION=token-a").must(r.hint(second[0].Text, "read & reply")), "\nsecond\n")
	same(t, r.agents()[0].Status, "busy")

	_, err = r.poll(t.Context(), nil, "a ended")
	testkit.Must(t, err)
	r.refused(alice.try(client.Draft{To: "opencode-web", Text: "x"}), "has ended")
}

func TestSessionsOfOneOpenCodeAreToldApartByToken(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.openCode("opencode-web opencode-web-2", "a idle", "b idle")
	alice := r.person("alice")
	alice.dm("opencode-web", "for a")
	pointers, err := r.poll(t.Context(), nil, "a idle", "b idle")
	testkit.Must(t, err)

	b, send := r.shell("AGENT_RELAY_SESSION=token-b"), r.Post(grant.SendPath("to", "alice"), "hi")
	b.fails(r.Read(pointers[0].Ref), "not_found")
	b.must(send)
	r.shell("AGENT_RELAY_SESSION=guess").fails(send, "not_a_session")
	r.shell().fails(send, "not_a_session")
	// A Claude that a's shell started has inherited a's token.
	r.claude("api").must("AGENT_RELAY_SESSION=token-a " + send)
	same(t, alice.inbox(), []string{"opencode-web-2: hi", "claude-api: hi"})
}

func TestOpenCodeLeavesWhenItIsDisabled(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.openCode("opencode-web", "a idle")
	r.sessionFile(func(s *record.Record) { s.Choices.Tools = []string{"claude"} })
	same(t, r.names(), "")
	_, err := r.poll(t.Context(), nil, "a idle")
	r.refused(err, "OpenCode is not connected")
}

func TestAWindowKeepsItsNameAndMessagesInANewConversation(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.openCode("opencode-web", "a idle")
	r.person("alice").dm("opencode-web", "hello")

	const state = `{"sessions": [{"id": "b", "token": "token-a", "directory": "/src/web", "status": "waiting", "pane": "%3"}]}`
	answer, err := api.Call[struct{ Pointers []struct{ Session string } }](t.Context(), api.Endpoint{Socket: r.Socket}, "POST", "/opencode/poll", strings.NewReader(state))
	testkit.Must(t, err)
	same(t, answer.Pointers, []struct{ Session string }{{"b"}})
	same(t, r.names(), "opencode-web alice")
	same(t, r.agents()[0].Status, "waiting")
	same(t, r.agents()[0].Pane, "%3")
}

func TestAPollWithOneBadSessionChangesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.openCode("opencode-web", "a idle")
	_, err := r.poll(t.Context(), nil, "b idle", "c asleep")
	r.refused(err, "each session needs")
	same(t, r.names(), "opencode-web")
}
