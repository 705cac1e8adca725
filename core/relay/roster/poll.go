package roster

import (
	"context"
	"log/slog"
	"time"

	"agentrelay.invalid/relay/core/relay/store"
)

// The intervals at which the relay's background work polls the sessions: Tick while something waits
// for a session to change, and SlowTick while only a person's action can change it.
const (
	Tick     = time.Second
	SlowTick = 5 * time.Second
)

// Follow makes Run scan for sessions until stop is called, so that their changes are published as events.
func (r *Roster) Follow() (stop func()) {
	r.followers.Add(1)
	return func() { r.followers.Add(-1) }
}

// Run scans once each Tick while any caller of Follow has not stopped, until ctx ends.
func (r *Roster) Run(ctx context.Context) {
	for Sleep(ctx, UntilNext(Tick)) {
		if r.followers.Load() > 0 {
			_, _ = r.Look() // a follower meets the same error at its next request
		}
	}
}

// Repeat calls round until ctx ends, and then closes the listener. The next round starts at an event,
// or after the interval that the last round returned if that is not 0. Rounds are at least a Tick
// apart, so a burst of events costs one round. A failure is logged under the words in doing.
func Repeat(ctx context.Context, log *slog.Logger, listener *store.Listener, doing string, round func() (time.Duration, error)) {
	defer listener.Close()
	for ctx.Err() == nil {
		next, err := round()
		if err != nil {
			log.Error(doing, "error", err)
			next = SlowTick
		}
		Sleep(ctx, UntilNext(Tick))
		if next != Tick {
			listener.Wait(ctx, UntilNext(next))
		}
	}
}

// UntilNext returns the time to the clock's next multiple of an interval. Timers that end
// together wake the process once.
func UntilNext(interval time.Duration) time.Duration {
	now := time.Now()
	return now.Truncate(interval).Add(interval).Sub(now)
}

// Sleep waits for a duration, and returns false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
