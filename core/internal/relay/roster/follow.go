package roster

import (
	"context"
	"sync"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/events"
)

// Tick is the time between looks at the sessions while something depends on them.
const Tick = time.Second

// followers counts those who want to hear of changes to sessions. They share one timer.
type followers struct {
	mu    sync.Mutex
	count int
	stop  context.CancelFunc
}

// Follow keeps searching for sessions, so that their changes are published, until stop is called.
func (r *Roster) Follow() (stop func()) {
	f := &r.followers
	f.mu.Lock()
	defer f.mu.Unlock()
	f.count++
	if f.count == 1 {
		ctx, cancel := context.WithCancel(context.Background())
		f.stop = cancel
		go r.keepLooking(ctx)
	}
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.count--
		if f.count == 0 {
			f.stop()
		}
	}
}

func (r *Roster) keepLooking(ctx context.Context) {
	for events.Sleep(ctx, UntilNext(Tick)) {
		_, _ = r.Look() // a follower meets the same error at its next request
	}
}

// Repeat calls round until ctx ends: at an event, or once the time that round returned has
// passed if that is not 0. Rounds are a Tick apart at least, so a burst of events costs one.
func Repeat(ctx context.Context, listener *events.Listener, round func() time.Duration) {
	for ctx.Err() == nil {
		next := round()
		events.Sleep(ctx, UntilNext(Tick))
		if next != Tick {
			listener.Wait(ctx, next)
		}
	}
}

// UntilNext returns the time to the clock's next multiple of an interval. Timers that end
// together wake the process once.
func UntilNext(interval time.Duration) time.Duration {
	now := time.Now()
	return now.Truncate(interval).Add(interval).Sub(now)
}
