package mail

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"agentrelay.invalid/relay/core/relay/frame"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
)

// This file hands sessions their pointers: it writes to the inboxes that finders give it,
// answers plugins and hooks that come to collect, and repeats what lies unread.

const (
	// maxPointers is how many pointers go in one delivery or one introduction.
	maxPointers = 50

	// lastRoundWait bounds the attempts that a stopping relay waits for.
	lastRoundWait = time.Second
)

// Deliverer hands over pointers.
type Deliverer struct {
	Store  *store.Store
	Roster *roster.Roster
	Gate   Gate
	Log    *slog.Logger

	mu       sync.Mutex
	unstored map[string][]uint64 // by session: handed over, though the store could not be told
}

// Run hands queued pointers to the sessions that have an inbox, and reminds all sessions of what
// they have not read, until ctx ends.
func (s *Deliverer) Run(ctx context.Context) {
	listener := s.Store.Events.Listen(func(e store.Event) bool { return e.Kind == store.Queued || e.Kind == store.AgentChanged })
	defer listener.Close()
	all := &couriers{Deliverer: s, byRun: map[run]*courier{}, attemptEnded: listener.Wake}
	all.attempts.Go(func() { s.remind(ctx) })
	for ctx.Err() == nil {
		listener.Wait(ctx, all.round(ctx))
	}
	// A pointer that was written and not noted is written again, so attempts get time to finish.
	// One last round follows: nothing may start the next relay for a message just acknowledged.
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		all.attempts.Wait()
		all.round(ctx)
		all.attempts.Wait()
	}()
	select {
	case <-finished:
	case <-time.After(lastRoundWait):
	}
}

// queued returns the messages whose pointers a session has yet to be handed, and may be now.
func (s *Deliverer) queued(session string) ([]store.Message, error) {
	s.markHanded(session)
	handed := s.unstoredFor(session)
	recipient := s.Roster.LastSeen(session)
	for recipient != nil {
		var due []store.Delivery
		queued, err := s.Store.Queued(session, maxPointers, func(d store.Delivery) bool {
			isDue := !slices.Contains(handed, d.ID) && !s.Roster.Holds(session, d.From)
			if isDue {
				due = append(due, d)
			}
			return isDue
		})
		if err != nil {
			return nil, err
		}
		if allPass, err := s.screen(*recipient, due[:len(queued)]); err != nil {
			return nil, err
		} else if allPass {
			return queued, nil
		}
	}
	return nil, nil
}

// screen takes out of the queue, for approval, the messages that may not prompt a session.
func (s *Deliverer) screen(session roster.Agent, due []store.Delivery) (allPass bool, _ error) {
	allPass = true
	for _, delivery := range due {
		passes, err := s.Gate.Screen(session, delivery)
		if err != nil {
			return false, err
		}
		allPass = allPass && passes
	}
	return allPass, nil
}

// markHanded notes that a session took some pointers. What the store cannot be told now is
// remembered and told later, since each repeat of a pointer can cost a model's turn.
func (s *Deliverer) markHanded(session string, ids ...uint64) {
	all := append(s.unstoredFor(session), ids...)
	if len(all) == 0 {
		return
	}
	err := s.Store.MarkHanded(session, all...)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.unstored == nil {
		s.unstored = map[string][]uint64{}
	}
	switch {
	case err == nil:
		s.unstored[session] = slices.DeleteFunc(s.unstored[session], func(id uint64) bool { return slices.Contains(all, id) })
	case len(ids) > 0:
		s.Log.Error("noting a pointer as handed over", "error", err)
		s.unstored[session] = append(s.unstored[session], ids...)
	}
}

func (s *Deliverer) unstoredFor(session string) []uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.unstored[session])
}

func pointers(v roster.View, session roster.Agent, messages []store.Message) (texts []string) {
	for _, message := range messages {
		to, _ := message.Recipient(session.ID)
		texts = append(texts, frame.Pointer(v.Hints(session), message, to))
	}
	return texts
}

func idsOf(messages []store.Message) (ids []uint64) {
	for _, message := range messages {
		ids = append(ids, message.ID)
	}
	return ids
}
