package mail

import (
	"maps"
	"math"
	"net/http"
	"slices"
	"sync"
	"time"

	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
)

const codeRateLimited = "rate_limited"

// Two sessions that answer each other must not do so quickly. See also checkLoopLimit.
const (
	maxSends   = 30
	sendWindow = time.Minute
)

// sendCounter limits each session to maxSends in any sendWindow. It is a sliding window because that
// is the documented limit: a token bucket would let twice as many through in the first minute.
type sendCounter struct {
	mu   sync.Mutex
	sent map[string][]time.Time // by sender, oldest first
}

// allow counts a session's message, or says why it may not be sent.
func (l *sendCounter) allow(m store.Message) error {
	if m.Origin != nil { // the link has its own limit, which allows for a backlog after an outage
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	old := func(sent time.Time) bool { return m.Sent.Sub(sent) >= sendWindow }
	maps.DeleteFunc(l.sent, func(_ string, times []time.Time) bool { return old(times[len(times)-1]) })
	recent := slices.DeleteFunc(slices.Clone(l.sent[m.From.ID]), old)
	if len(recent) >= maxSends {
		return problem.Refuse(http.StatusTooManyRequests, codeRateLimited, "If you are trading replies with another session, stop.",
			"a session may send %d messages a minute; the next can go in %.0f s", maxSends, math.Ceil((sendWindow - m.Sent.Sub(recent[0])).Seconds()))
	}
	if l.sent == nil {
		l.sent = map[string][]time.Time{}
	}
	l.sent[m.From.ID] = append(recent, m.Sent)
	return nil
}
