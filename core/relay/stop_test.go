package relay_test

import (
	"syscall"
	"testing"

	"agentrelay.invalid/relay/core/testkit"
)

func TestARelayThatStopsHandsOverWhatItAcknowledged(t *testing.T) {
	r := newRig(t)
	session, alice := r.claude("api"), r.person("alice")
	for range 20 {
		r.agents() // starts the relay
		relay := r.pid()
		alice.dm("claude-api", "at the last moment")
		testkit.Must(t, syscall.Kill(relay, syscall.SIGTERM))
		r.stop()
		r.contains(session.next(), "[read & reply: ") // with no relay running
	}
}
