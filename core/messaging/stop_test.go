package messaging_test

import (
	"syscall"
	"testing"

	"agentrelay.invalid/relay/core/internal/testkit"
	"agentrelay.invalid/relay/core/messaging"
)

func TestARelayThatStopsHandsOverWhatItAcknowledged(t *testing.T) {
	r := newRig(t)
	session, alice := r.claude("api"), r.person("alice")
	for range 20 {
		r.agents() // starts the relay
		relay := r.pid()
		signalled := make(chan error, 1)
		go func() { signalled <- syscall.Kill(relay, syscall.SIGTERM) }()
		refusal := alice.try(messaging.Draft{To: "claude-api", Text: "at the last moment"})
		testkit.Must(t, <-signalled)
		r.stop()
		if refusal == nil {
			session.next()
		}
	}
}
