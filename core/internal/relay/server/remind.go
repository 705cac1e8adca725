package server

import (
	"context"
	"maps"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/tool"
)

// reminderDelays are how long a session must sit idle with a message unread before each repeat
// of its pointer. An interrupted turn loses the pointers that were queued behind it.
var reminderDelays = []time.Duration{10 * time.Second, 30 * time.Second, 2 * time.Minute}

// slowTick is the time between looks at a session that only a person's action will change.
const slowTick = 5 * time.Second

// lull is a stretch in which a session was idle, and was handed nothing new.
type lull struct {
	began  time.Time
	newest store.Delivery
}

// remind watches the sessions that have something to read until ctx ends. While there are none,
// it does nothing at all.
func (s *server) remind(ctx context.Context) {
	lulls := map[string]lull{}
	for {
		changed := s.changes.next()
		next, err := s.remindRound(lulls, time.Now())
		if err != nil {
			next = 0 // every request reports it
		}
		if !pause(ctx, tick) {
			return
		}
		if next != tick && !sleep(ctx, changed, next) {
			return
		}
	}
}

// remindRound returns how soon to look again, or 0 if only a change calls for that.
func (s *server) remindRound(lulls map[string]lull, now time.Time) (next time.Duration, err error) {
	withUnread, err := s.store.WithUnread()
	known := s.roster.current.Load()
	withUnread = slices.DeleteFunc(withUnread, func(id string) bool {
		m := known.byID(id)
		return m == nil || !m.isSession() || !m.live && !m.Expected
	})
	maps.DeleteFunc(lulls, func(id string, _ lull) bool { return !slices.Contains(withUnread, id) })
	if err != nil || len(withUnread) == 0 {
		return 0, err
	}
	v, err := s.look()
	if err != nil {
		return 0, err
	}
	for _, id := range withUnread {
		session := v.byID(id)
		switch {
		case session == nil:
		case session.live:
			again, err := s.remindSession(v, session, lulls, now)
			if err != nil {
				return 0, err
			}
			next = sooner(next, again)
		case session.Expected: // some tools give no sign of a resume
			next = sooner(next, slowTick)
		}
	}
	return next, nil
}

func (s *server) remindSession(v snapshot, session *member, lulls map[string]lull, now time.Time) (time.Duration, error) {
	unread, err := s.store.LatestUnread(session.ID)
	unread = slices.DeleteFunc(unread, func(d store.Delivery) bool { return d.Declined || d.Reminders >= len(reminderDelays) })
	if err != nil || len(unread) == 0 {
		return 0, err
	}
	if holder, ok := session.inbox.(tool.Holder); ok && session.status == "waiting" && !unread[0].Queued && holder.MayHold() {
		return 0, s.store.MarkDeclined(session.ID, idsOf(unread)...)
	}
	if session.status != "idle" || unread[0].Queued || s.isObstructed(v, session) {
		delete(lulls, session.ID)
		return slowTick, nil
	}
	current := lulls[session.ID]
	if current.newest != unread[0] || current.began.Before(session.statusSince) {
		current = lull{now, unread[0]}
		lulls[session.ID] = current
	}
	if now.Sub(current.began) < reminderDelays[unread[0].Reminders] {
		return tick, nil
	}
	defer s.changes.notify()
	return tick, s.store.Remind(session.ID, idsOf(unread)...)
}

func idsOf(deliveries []store.Delivery) (ids []uint64) {
	for _, delivery := range deliveries {
		ids = append(ids, delivery.ID)
	}
	return ids
}

// sooner returns the shorter of two waits, where 0 stands for no limit.
func sooner(a, b time.Duration) time.Duration {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}

// sleep waits for a change, or for a time if that is not 0. It reports false if ctx ended.
func sleep(ctx context.Context, changed <-chan struct{}, limit time.Duration) bool {
	var timeout <-chan time.Time
	if limit > 0 {
		timeout = time.After(limit)
	}
	select {
	case <-changed:
	case <-timeout:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
