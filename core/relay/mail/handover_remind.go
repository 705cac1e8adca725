package mail

import (
	"context"
	"maps"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/tools/tool"
)

// reminderDelays are how long a session must sit idle with a message unread before each repeat
// of its pointer. An interrupted turn loses the pointers that were queued behind it.
var reminderDelays = []time.Duration{10 * time.Second, 30 * time.Second, 2 * time.Minute}

// After a turn that failed, the pointer is repeated often at first and then rarely, for a day.
const (
	quickRetries = 10
	quickRetry   = 90 * time.Second
	slowRetry    = 30 * time.Minute
	retryWindow  = 24 * time.Hour
)

// delayBefore returns how long a session must sit idle before a pointer is repeated, or 0 if it is not.
func delayBefore(d store.Delivery, hasFailed bool, now time.Time) time.Duration {
	switch {
	case d.Declined, hasFailed && now.Sub(d.Sent) > retryWindow:
		return 0
	case hasFailed && d.Retries < quickRetries:
		return min(reminderDelays[0]<<d.Retries, quickRetry)
	case hasFailed:
		return slowRetry
	case d.Reminders < len(reminderDelays):
		return reminderDelays[d.Reminders]
	}
	return 0
}

// idlePeriod is a time in which a session has been idle, and has been handed no new pointer.
type idlePeriod struct {
	began  time.Time
	latest handOverKey
}

// handOverKey identifies one hand-over of one message's pointer: the first, or a repeat.
type handOverKey struct {
	message uint64
	repeat  int
}

func handOverKeyOf(d store.Delivery) handOverKey { return handOverKey{d.ID, d.Reminders + d.Retries} }

// remind watches the sessions that have something to read until ctx ends. While there are none,
// it does nothing at all.
func (d *Deliverer) remind(ctx context.Context) {
	listener := d.Store.Events.Listen(func(e store.Event) bool { return e.Kind != store.Stored })
	periods := map[string]idlePeriod{}
	roster.Repeat(ctx, d.Log, listener, "reminding", func() (time.Duration, error) { return d.remindRound(periods, time.Now()) })
}

// remindRound returns how soon to look again, or 0 if only an event calls for that.
func (d *Deliverer) remindRound(periods map[string]idlePeriod, now time.Time) (next time.Duration, err error) {
	withUnread, err := d.Store.WithUnread()
	if err != nil {
		return 0, err
	}
	withUnread = slices.DeleteFunc(withUnread, func(id string) bool {
		agent := d.Roster.ByID(id)
		return agent == nil || !agent.IsSession() || agent.Link() != "" || !agent.Live && !agent.Expected
	})
	maps.DeleteFunc(periods, func(id string, _ idlePeriod) bool { return !slices.Contains(withUnread, id) })
	if len(withUnread) == 0 {
		return 0, nil
	}
	v, err := d.Roster.Look()
	if err != nil {
		return 0, err
	}
	for _, id := range withUnread {
		session := v.ByID(id)
		if session == nil {
			continue
		}
		again, err := d.remindSession(v, *session, periods, now)
		if err != nil {
			return 0, err
		}
		againForFYI, err := d.requeueFYI(*session)
		if err != nil {
			return 0, err
		}
		next = sooner(next, sooner(again, againForFYI))
	}
	return next, nil
}

// queueAgain has a session's next prompt bring the pointers that its last turn left unread. No
// time needs to pass, since nothing happens until the person types.
func (d *Deliverer) queueAgain(session roster.Agent, unread []store.Delivery) error {
	if session.Status != api.StatusIdle {
		return nil
	}
	unread = slices.DeleteFunc(unread, func(delivery store.Delivery) bool {
		return delivery.Queued || delivery.Reminders >= len(reminderDelays)
	})
	return d.Store.Remind(session.ID, unread)
}

func (d *Deliverer) remindSession(v roster.View, session roster.Agent, periods map[string]idlePeriod, now time.Time) (time.Duration, error) {
	unread, err := d.Store.LatestUnread(session.ID)
	switch {
	case err != nil:
		return 0, err
	case v.CannotBeWoken(session):
		return 0, d.queueAgain(session, unread)
	case !session.Live: // a message is kept for its resume, which some tools do not announce
		return roster.SlowTick, nil
	case session.Paused:
		return 0, nil
	}
	hasFailed := session.LastTurn.Failure != ""
	unread = slices.DeleteFunc(unread, func(delivery store.Delivery) bool {
		return delayBefore(delivery, hasFailed, now) == 0 || v.IsHolding(session, delivery.From)
	})
	if len(unread) == 0 {
		delete(periods, session.ID)
		if session.IsInterrupted() || session.Status == api.StatusBusy { // the hold may end, or the turn fail
			return roster.SlowTick, nil
		}
		return 0, nil
	}
	newest := unread[0]
	if holder, ok := session.Inbox.(tool.Holder); ok && !newest.Queued && holder.HasHeld() {
		return 0, d.Store.MarkDeclined(session.ID, unread)
	}
	if session.Status != api.StatusIdle || newest.Queued || v.Obstacle(session).Cause != "" {
		delete(periods, session.ID)
		return roster.SlowTick, nil
	}
	period := periods[session.ID]
	if period.latest != handOverKeyOf(newest) || period.began.Before(session.StatusSince) {
		period = idlePeriod{now, handOverKeyOf(newest)}
		periods[session.ID] = period
	}
	if left := delayBefore(newest, hasFailed, now) - now.Sub(period.began); left > quickRetry {
		return roster.SlowTick, nil
	} else if left > 0 {
		return roster.Tick, nil
	}
	if hasFailed {
		return roster.Tick, d.Store.Retry(session.ID, unread)
	}
	return roster.Tick, d.Store.Remind(session.ID, unread)
}

// sooner returns the shorter of two waits, where 0 stands for no limit.
func sooner(a, b time.Duration) time.Duration {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}
