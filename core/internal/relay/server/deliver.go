package server

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/frame"
	"agentrelay.invalid/relay/core/internal/relay/store"
)

const (
	// maxPointers is how many pointers go in one delivery or one introduction.
	maxPointers = 50

	// An inbox that is out of reach is tried again less often the longer that lasts.
	minRetry = 20 * time.Millisecond
	maxRetry = 5 * time.Second
)

// courier hands pointers to one run of one session. It makes one attempt at a time, so each
// pointer goes once and in order, and a slow inbox holds up no other.
type courier struct {
	busy         sync.Mutex // held for an attempt, and guards the rest
	pace         pace
	notBefore    time.Time
	failingSince time.Time
}

// run names a session from its start or resume to its end.
type run struct {
	id     string
	joined int64
}

func (m *member) run() run { return run{m.ID, m.Joined.UnixNano()} }

// deliver hands queued pointers to the sessions that have an inbox until ctx ends.
func (s *server) deliver(ctx context.Context) {
	var attempts sync.WaitGroup
	attempts.Go(func() { s.remind(ctx) })
	couriers := map[run]*courier{}
	for {
		changed := s.changes.next()
		if !sleep(ctx, changed, s.deliverRound(couriers, &attempts)) {
			break
		}
	}
	// A pointer that was written and not noted is written again, so attempts get time to finish.
	// One last round follows: nothing may start the next relay for a message just acknowledged.
	finished := make(chan struct{})
	go func() {
		attempts.Wait()
		s.deliverRound(couriers, &attempts)
		attempts.Wait()
		close(finished)
	}()
	sleep(context.WithoutCancel(ctx), finished, shutdownWait)
}

// deliverRound starts an attempt for each session that is due one. It returns how soon the next
// is due, or 0.
func (s *server) deliverRound(couriers map[run]*courier, attempts *sync.WaitGroup) (soonest time.Duration) {
	waiting, err := s.store.WithQueued()
	if err == nil && len(waiting) == 0 {
		return 0
	}
	v, lookErr := s.look()
	if err != nil || lookErr != nil {
		return maxRetry
	}
	for key := range couriers {
		if m := v.byID(key.id); m == nil || !m.live || m.run() != key {
			delete(couriers, key)
		}
	}
	for _, id := range waiting {
		session := v.byID(id)
		if session == nil || session.inbox == nil {
			continue
		}
		c := couriers[session.run()]
		if c == nil {
			c = &courier{pace: pace{Limits: session.inbox.Limits()}}
			couriers[session.run()] = c
		}
		if !c.busy.TryLock() {
			continue
		}
		if wait := time.Until(c.notBefore); wait > 0 {
			c.busy.Unlock()
			soonest = sooner(soonest, wait)
			continue
		}
		attempts.Go(func() {
			defer s.changes.notify()
			defer c.busy.Unlock()
			wait, err := s.deliverTo(v, *session, c)
			if err != nil {
				s.log.Error("handing over a pointer", "session", session.Name, "error", err)
				wait = maxRetry
			}
			c.notBefore = time.Now().Add(wait)
		})
	}
	return soonest
}

// deliverTo writes all of a session's queued pointers as one delivery, so that its pace
// delays them by seconds at most. It returns how soon to try again, or 0.
func (s *server) deliverTo(v snapshot, session member, c *courier) (time.Duration, error) {
	queued, err := s.store.Queued(session.ID, maxPointers)
	unread, countErr := s.store.CountUnread(session.ID)
	if err := cmp.Or(err, countErr); err != nil || len(queued) == 0 {
		return 0, err
	}
	if unread == len(queued) { // it has taken all that it was handed
		c.pace.untaken = 0
	}
	now := time.Now()
	if wait := c.pace.delay(session.status, now); wait > 0 {
		return wait, nil
	}
	// Writing comes before marking. A crash between them repeats a pointer;
	// the other order would lose it.
	if obstacle, _ := s.obstacle(session); obstacle.Refuses || session.inbox.Deliver(s.delivery(v, session, queued)) != nil {
		c.failingSince = cmp.Or(c.failingSince, now)
		return min(max(now.Sub(c.failingSince)/4, minRetry), maxRetry), nil
	}
	c.failingSince = time.Time{}
	c.pace.count(now)
	var ids []uint64
	for _, message := range queued {
		ids = append(ids, message.ID)
	}
	return 0, s.store.MarkHanded(session.ID, ids...)
}

// delivery numbers a reminder, because a tool may drop a text that repeats the one before.
func (s *server) delivery(v snapshot, session member, queued []store.Message) string {
	text := strings.Join(v.pointers(session, queued), "\n\n")
	if last, err := s.store.Delivery(session.ID, queued[len(queued)-1].ID); err == nil && last.Reminders > 0 {
		text += fmt.Sprintf("\n[still unread · reminder %d of %d]", last.Reminders, len(reminderDelays))
	}
	return text
}

func (v snapshot) pointers(session member, messages []store.Message) (texts []string) {
	for _, message := range messages {
		to, _ := message.Recipient(session.ID)
		texts = append(texts, frame.Pointer(v.hints(session), message, to))
	}
	return texts
}
