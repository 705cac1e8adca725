package outcome

import (
	"maps"
	"slices"
	"sync"
	"time"
)

// waitLapse outlasts the time between two requests of a client that waits.
const waitLapse = 2 * progressWait

// waits holds the questions whose senders wait for a reply.
type waits struct {
	mu   sync.Mutex
	open map[uint64]wait // by the question's id
}

type wait struct {
	recipient string
	renewed   time.Time
	read      time.Time // when the question was first seen to be read
}

// renew notes that a question is still awaited, and returns when it was first seen to be read.
func (w *waits) renew(id uint64, recipient string, isRead bool) time.Time {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.open == nil {
		w.open = map[uint64]wait{}
	}
	renewed := wait{recipient, time.Now(), w.open[id].read}
	if isRead && renewed.read.IsZero() {
		renewed.read = renewed.renewed
	}
	w.open[id] = renewed
	return renewed.read
}

func (w *waits) end(id uint64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.open, id)
}

// Awaited returns the awaited questions that were put to an agent, oldest first.
func (t *Tracker) Awaited(recipient string) (ids []uint64) {
	w := &t.waits
	w.mu.Lock()
	defer w.mu.Unlock()
	maps.DeleteFunc(w.open, func(_ uint64, one wait) bool { return time.Since(one.renewed) > waitLapse })
	for id, one := range w.open {
		if one.recipient == recipient {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}
