package server

import (
	"context"
	"net/http"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/frame"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

const (
	// maxPointers is how many pointers go in one delivery or one introduction.
	maxPointers = 50

	// An inbox that is out of reach is tried again sooner the newer its oldest message is.
	minRetry = 20 * time.Millisecond
	maxRetry = 30 * time.Second
)

// introduce answers the hook of a starting session.
func (s *server) introduce(c call) (any, error) {
	session, ok := c.session(c.tokens(), true)
	if !ok {
		return nil, refuse(http.StatusForbidden, "not_a_session", "", "only an interactive session of a connected login joins")
	}
	unread, err := s.store.Unread(session.ID, 0)
	if obstacle, _ := s.obstacle(session); obstacle.Cause != "" {
		unread = nil // what awaits the person's approval must not come in by this door
	}
	var handed []store.Message
	for _, message := range unread[:min(len(unread), maxPointers)] {
		if queued, _, err := s.store.Pending(session.ID, message.ID); err == nil && !queued {
			handed = append(handed, message)
		}
	}
	return wire.Text{Text: frame.Introduction(c.hints(session), session.Name, c.pointers(session, handed))}, err
}

// deliver hands queued pointers to the sessions that have an inbox until ctx ends. Being the only one that
// does, it hands each over once and in order.
func (s *server) deliver(ctx context.Context) {
	paces := map[string]*pace{}
	for {
		changed := s.changes.next()
		var retry <-chan time.Time
		if wait := s.deliverRound(paces); wait > 0 {
			retry = time.After(wait)
		}
		select {
		case <-changed:
		case <-retry:
		case <-ctx.Done():
			return
		}
	}
}

// deliverRound returns how soon it must run again, or 0 if nothing is left.
func (s *server) deliverRound(paces map[string]*pace) (soonest time.Duration) {
	v, err := s.look()
	if err != nil {
		return maxRetry
	}
	for _, session := range v.members {
		if session.inbox == nil || !session.live {
			delete(paces, session.ID)
			continue
		}
		if paces[session.ID] == nil {
			paces[session.ID] = &pace{Limits: session.inbox.Limits()}
		}
		wait, err := s.deliverTo(v, session, paces[session.ID])
		if err != nil {
			s.log.Error("handing over a pointer", "session", session.Name, "error", err)
			wait = maxRetry
		}
		if wait > 0 && (soonest == 0 || wait < soonest) {
			soonest = wait
		}
	}
	return soonest
}

// deliverTo writes all of a session's queued pointers as one delivery, so that its pace
// delays them by seconds at most. It returns how soon to try again, or 0.
func (s *server) deliverTo(v snapshot, session member, pace *pace) (time.Duration, error) {
	now := time.Now()
	wait := pace.delay(session.status, now)
	queued, err := s.store.Queued(session.ID, maxPointers)
	if err != nil || len(queued) == 0 {
		return 0, err
	}
	if wait > 0 {
		return wait, nil
	}
	// Writing comes before marking. A crash between them repeats a pointer;
	// the other order would lose it.
	if obstacle, _ := s.obstacle(session); obstacle.Refuses || session.inbox.Deliver(strings.Join(v.pointers(session, queued), "\n\n")) != nil {
		return min(max(now.Sub(queued[0].Sent)/4, minRetry), maxRetry), nil
	}
	pace.count(now)
	var ids []uint64
	for _, message := range queued {
		ids = append(ids, message.ID)
	}
	if err := s.store.MarkHanded(session.ID, ids...); err != nil {
		return 0, err
	}
	s.changes.notify()
	return 0, nil
}

func (v snapshot) pointers(session member, messages []store.Message) (texts []string) {
	for _, message := range messages {
		to, _ := message.Recipient(session.ID)
		texts = append(texts, frame.Pointer(v.hints(session), message, to))
	}
	return texts
}
