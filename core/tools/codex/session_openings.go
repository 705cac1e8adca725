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
	since time.Time // from when none has been missed; zero while nothing listens
	last  map[string]time.Time
}

// hear takes any notice from the daemon.
func (o *openings) hear(notice incoming) {
	aboutGoal := notice.Method == "thread/goal/cleared" || notice.Method == "thread/goal/updated"
	var params struct{ ThreadID, TurnID string }
	if !aboutGoal || json.Unmarshal(notice.Params, &params) != nil || params.TurnID != "" {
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

// moveTo hands what has been heard to the threads, and returns from when nothing has been missed.
func (o *openings) moveTo(threads []thread) (since time.Time) {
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
