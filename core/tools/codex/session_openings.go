package codex

import (
	"encoding/json"
	"sync"
	"time"
)

// openings notes when a client opens a thread that is loaded already. Codex keeps the original of
// a fork loaded, and going back to it changes no file and no answer of the daemon. The only sign is
// that the daemon then tells all its clients of that thread's goal, or that it has none.
type openings struct {
	mu    sync.Mutex
	since time.Time // no opening has been missed since then; zero while there is no connection
	last  map[string]time.Time
}

// onNotification is called with each of the daemon's notifications, and keeps those that show an opening.
func (o *openings) onNotification(notification incoming) {
	aboutGoal := notification.Method == "thread/goal/cleared" || notification.Method == "thread/goal/updated"
	var params struct{ ThreadID, TurnID string }
	if !aboutGoal || json.Unmarshal(notification.Params, &params) != nil || params.TurnID != "" {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.last == nil {
		o.last = map[string]time.Time{}
	}
	o.last[params.ThreadID] = time.Now()
}

func (o *openings) setSince(since time.Time) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.since = since
}

// applyTo sets each thread's reopened time from the openings heard so far, and forgets them. It
// returns the time since which no opening has been missed.
func (o *openings) applyTo(threads []thread) (since time.Time) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for i := range threads {
		if at, heard := o.last[threads[i].id]; heard {
			threads[i].reopened = at
		}
	}
	clear(o.last)
	if o.since.IsZero() {
		return time.Now()
	}
	return o.since
}
