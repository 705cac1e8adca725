package roster

import (
	"sync"
	"time"
)

// Tick is the time between looks at the sessions while something depends on them.
const Tick = time.Second

// followers counts those who want to hear of changes to sessions. They share one timer.
type followers struct {
	mu    sync.Mutex
	count int
	stop  chan struct{}
}

// Follow keeps searching for sessions, so that their changes are published, until stop is called.
func (r *Roster) Follow() (stop func()) {
	f := &r.followers
	f.mu.Lock()
	defer f.mu.Unlock()
	f.count++
	if f.count == 1 {
		f.stop = make(chan struct{})
		go r.lookUntil(f.stop)
	}
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.count--
		if f.count == 0 {
			close(f.stop)
		}
	}
}

func (r *Roster) lookUntil(stop <-chan struct{}) {
	for {
		select {
		case <-stop:
			return
		case <-time.After(UntilNext(Tick)):
			_, _ = r.Look() // a follower meets the same error at its next request
		}
	}
}

// UntilNext returns the time to the clock's next multiple of an interval. Timers that end
// together wake the process once.
func UntilNext(interval time.Duration) time.Duration {
	now := time.Now()
	return now.Truncate(interval).Add(interval).Sub(now)
}
