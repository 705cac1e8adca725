package mail

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/tools/tool"
)

// Retries of an unreachable inbox back off between these intervals.
const (
	minRetry = 20 * time.Millisecond
	maxRetry = 5 * time.Second
)

// courier writes to the inbox of one run of one session. It makes one attempt at a time, so each
// pointer goes once and in order, and a slow inbox holds up no other.
type courier struct {
	busy         atomic.Bool // set during an attempt and the pause after it; only that goroutine uses the other fields
	pace         pace
	failingSince time.Time
}

// sessionRun names a session from its start or resume to its end.
type sessionRun struct {
	id     string
	joined int64
}

func runOf(agent *roster.Agent) sessionRun { return sessionRun{agent.ID, agent.Joined.UnixNano()} }

// couriers is the state of Deliverer.Run: one courier for each running session that has an inbox.
type couriers struct {
	*Deliverer
	byRun        map[sessionRun]*courier
	attempts     sync.WaitGroup
	attemptEnded func() // wakes Run for another round
}

// round starts an attempt for each session that is due one. If the store failed, it returns how
// soon to try again.
func (all *couriers) round(ctx context.Context) (retry time.Duration) {
	waiting, err := all.Store.WithQueued()
	if err != nil {
		return maxRetry
	}
	if len(waiting) == 0 {
		return 0
	}
	v, err := all.Roster.Look()
	if err != nil {
		return maxRetry
	}
	maps.DeleteFunc(all.byRun, func(key sessionRun, _ *courier) bool {
		agent := v.ByID(key.id)
		return agent == nil || !agent.Live || runOf(agent) != key
	})
	for _, id := range waiting {
		session := v.ByID(id)
		if session == nil || session.Inbox == nil {
			continue
		}
		if err := all.startAttempt(ctx, v, session); err != nil || len(all.unmarkedFor(id)) > 0 {
			retry = sooner(retry, maxRetry)
		}
		if _, isQuiet := session.Inbox.(tool.QuietInbox); isQuiet && session.Status != api.StatusIdle {
			retry = roster.Tick // no event tells of the end of the turn, for which its FYIs wait
		}
	}
	return retry
}

// startAttempt does nothing for a courier that is busy, since a round follows when it is done.
func (all *couriers) startAttempt(ctx context.Context, v roster.View, session *roster.Agent) error {
	c := all.byRun[runOf(session)]
	if c == nil {
		c = &courier{pace: newPace(session.Inbox.Limits())}
		all.byRun[runOf(session)] = c
	}
	if c.busy.Load() {
		return nil
	}
	queued, err := all.dueForInbox(v, *session)
	if err != nil || len(queued) == 0 {
		return err
	}
	c.busy.Store(true)
	all.attempts.Go(func() {
		pause, err := all.handOver(v, *session, queued, c)
		if err != nil {
			all.Log.Error("handing over a pointer", "session", session.Name, "error", err)
			pause = maxRetry
		}
		roster.Sleep(ctx, pause)
		c.busy.Store(false)
		all.attemptEnded()
	})
	return nil
}

func (d *Deliverer) dueForInbox(v roster.View, session roster.Agent) ([]store.Message, error) {
	_, takesQuietly := session.Inbox.(tool.QuietInbox)
	return d.due(v, session, takesQuietly && session.Status == api.StatusIdle)
}

// handOver writes all of a session's queued pointers in one write, so that the inbox's rate
// limit delays them by seconds at most. It returns how soon to try again, or 0.
func (d *Deliverer) handOver(v roster.View, session roster.Agent, queued []store.Message, c *courier) (_ time.Duration, err error) {
	defer func() {
		if cause := recover(); cause != nil { // one tool's fault must not stop the others' messages
			err = fmt.Errorf("%v\n%s", cause, debug.Stack())
		}
	}()
	unread, err := d.Store.LatestUnread(session.ID)
	if err != nil {
		return 0, err
	}
	if !slices.ContainsFunc(unread, func(delivery store.Delivery) bool { return !delivery.Queued }) { // the session has read all that it was handed before
		c.pace.backlog = 0
	}
	now := time.Now()
	if wait := c.pace.delay(session.Status, now); wait > 0 {
		return wait, nil
	}
	deliver := session.Inbox.Deliver
	if inbox, ok := session.Inbox.(tool.QuietInbox); ok && isQuiet(queued) {
		deliver = inbox.DeliverQuietly
	}
	// Writing comes before marking. A crash between them repeats a pointer;
	// the other order would lose it.
	if v.Obstacle(session).Refuses || deliver(d.pointerText(v, session, queued)) != nil {
		c.failingSince = cmp.Or(c.failingSince, now)
		return min(max(now.Sub(c.failingSince)/4, minRetry), maxRetry), nil
	}
	c.failingSince = time.Time{}
	c.pace.count(now)
	d.markHanded(session.ID, idsOf(queued)...)
	return 0, nil
}

// pointerText joins the pointers. It numbers each repeat, because a tool may drop a text that
// is the same as the one before.
func (d *Deliverer) pointerText(v roster.View, session roster.Agent, queued []store.Message) string {
	text := strings.Join(pointers(v, session, queued), "\n\n")
	last, _ := d.Store.Delivery(session.ID, queued[len(queued)-1].ID) // after a failure the text only lacks its number
	switch {
	case last.Retries > 0:
		text += fmt.Sprintf("\n[still unread · try %d]", 1+last.Retries+last.Reminders)
	case last.Reminders > 0:
		text += fmt.Sprintf("\n[still unread · reminder %d of %d]", last.Reminders, len(reminderDelays))
	}
	return text
}
