package delivery

import (
	"context"
	"maps"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/events"
	"agentrelay.invalid/relay/core/internal/relay/roster"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/tool"
)

// reminderDelays are how long a session must sit idle with a message unread before each repeat
// of its pointer. An interrupted turn loses the pointers that were queued behind it.
var reminderDelays = []time.Duration{10 * time.Second, 30 * time.Second, 2 * time.Minute}

// slowTick is the time between looks at a session that only a person's action will change.
const slowTick = 5 * time.Second

// idleSpell is a stretch in which a session was idle, and was handed nothing new.
type idleSpell struct {
	began  time.Time
	newest store.Delivery
}

// remind watches the sessions that have something to read until ctx ends. While there are none,
// it does nothing at all.
func (s *Service) remind(ctx context.Context) {
	listener := s.Events.Listen(func(e events.Event) bool { return e.Kind != events.Stored })
	defer listener.Close()
	spells := map[string]idleSpell{}
	for ctx.Err() == nil {
		next, err := s.remindRound(spells, time.Now())
		if err != nil {
			next = 0 // every request reports it
		}
		select { // a burst of events costs one round
		case <-time.After(roster.Tick):
		case <-ctx.Done():
		}
		if next != roster.Tick {
			listener.Wait(ctx, next)
		}
	}
}

// remindRound returns how soon to look again, or 0 if only an event calls for that.
func (s *Service) remindRound(spells map[string]idleSpell, now time.Time) (next time.Duration, err error) {
	withUnread, err := s.Store.WithUnread()
	if err != nil {
		return 0, err
	}
	withUnread = slices.DeleteFunc(withUnread, func(id string) bool {
		m := s.Roster.LastSeen(id)
		return m == nil || !m.IsSession() || m.Link() != "" || !m.Live && !m.Expected
	})
	maps.DeleteFunc(spells, func(id string, _ idleSpell) bool { return !slices.Contains(withUnread, id) })
	if len(withUnread) == 0 {
		return 0, nil
	}
	v, err := s.Roster.Look()
	if err != nil {
		return 0, err
	}
	for _, id := range withUnread {
		session := v.ByID(id)
		switch {
		case session == nil:
		case session.Live:
			again, err := s.remindSession(v, *session, spells, now)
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

func (s *Service) remindSession(v roster.View, session roster.Member, spells map[string]idleSpell, now time.Time) (time.Duration, error) {
	unread, err := s.Store.LatestUnread(session.ID)
	unread = slices.DeleteFunc(unread, func(d store.Delivery) bool { return d.Declined || d.Reminders >= len(reminderDelays) })
	if err != nil || len(unread) == 0 {
		return 0, err
	}
	var ids []uint64
	for _, delivery := range unread {
		ids = append(ids, delivery.ID)
	}
	newest := unread[0]
	if holder, ok := session.Inbox.(tool.Holder); ok && session.Status == tool.Waiting && !newest.Queued && holder.MayHold() {
		return 0, s.Store.MarkDeclined(session.ID, ids...)
	}
	if session.Status != tool.Idle || newest.Queued || v.Obstacle(session).Cause != "" {
		delete(spells, session.ID)
		return slowTick, nil
	}
	spell := spells[session.ID]
	if spell.newest != newest || spell.began.Before(session.StatusSince) {
		spell = idleSpell{now, newest}
		spells[session.ID] = spell
	}
	if now.Sub(spell.began) < reminderDelays[newest.Reminders] {
		return roster.Tick, nil
	}
	defer s.Events.Publish(events.Queued, session.ID, ids...)
	return roster.Tick, s.Store.Remind(session.ID, ids...)
}
