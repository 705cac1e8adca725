package store

import (
	"context"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"
)

// maxPending bounds what is kept for a listener that has stopped taking its events.
const maxPending = 4096

// EventKind is what happened.
type EventKind int

// The kinds.
const (
	Stored       EventKind = iota // a message was stored; the event names no agent
	Queued                        // a pointer waits to be handed to the agent
	Advanced                      // the agent was handed a message, read it or answered it
	AgentChanged                  // the agent joined or ended, or has a new name or status
	Cancelling                    // another machine is to be told that a message to its agent is cancelled
	Owing                         // the session has read a question, and owes its answer
)

// Event is one change. It is published once the change is stored.
type Event struct {
	Kind    EventKind
	Agent   string
	Message uint64 // 0 if the change may concern any of the agent's messages
}

// EventBus tells each part of the relay of the changes that it listens for. The zero value is ready.
type EventBus struct {
	mu        sync.Mutex
	listeners map[*Listener]bool
}

// Listener collects the events that it wants until they are taken.
type Listener struct {
	bus     *EventBus
	wants   func(Event) bool
	ready   chan struct{}
	pending News // guarded by bus.mu
}

// Listen starts a listener. Start it before looking at the state that may change.
func (b *EventBus) Listen(wants func(Event) bool) *Listener {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.listeners == nil {
		b.listeners = map[*Listener]bool{}
	}
	l := &Listener{bus: b, wants: wants, ready: make(chan struct{}, 1), pending: News{}}
	b.listeners[l] = true
	return l
}

// Publish announces a change to one of an agent's messages, or to any of them if message is 0. It never blocks.
func (b *EventBus) Publish(kind EventKind, agent string, message uint64) {
	b.publishTogether(Event{kind, agent, message})
}

// publishTogether lets no listener take some of the events before every listener has them all.
func (b *EventBus) publishTogether(events ...Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for l := range b.listeners {
		for _, e := range events {
			if !l.wants(e) {
				continue
			}
			if len(l.pending) < maxPending {
				l.pending[subject{e.Agent, e.Message}] = true
			}
			l.Wake()
		}
	}
}

// Wake ends the listener's current or next Wait.
func (l *Listener) Wake() {
	select {
	case l.ready <- struct{}{}:
	default:
	}
}

// Wait reports whether an event came before ctx ended and the timeout passed. A timeout of 0 is none.
func (l *Listener) Wait(ctx context.Context, timeout time.Duration) bool {
	var expired <-chan time.Time
	if timeout > 0 {
		expired = time.After(timeout)
	}
	select {
	case <-l.ready:
		return ctx.Err() == nil
	case <-expired:
	case <-ctx.Done():
	}
	return false
}

// Take returns what has happened since the last Take.
func (l *Listener) Take() News {
	l.bus.mu.Lock()
	defer l.bus.mu.Unlock()
	news := l.pending
	l.pending = News{}
	return news
}

// Close ends the listener.
func (l *Listener) Close() {
	l.bus.mu.Lock()
	defer l.bus.mu.Unlock()
	delete(l.bus.listeners, l)
}

// News says which agents and messages some events were about. When it has maxPending
// entries, some events were dropped, so it concerns every agent and message.
type News map[subject]bool

type subject struct {
	agent   string
	message uint64
}

// Concerns reports whether an agent's side of a message may have changed.
func (n News) Concerns(agent string, message uint64) bool {
	return len(n) == maxPending || n[subject{agent, message}] || n[subject{agent, 0}]
}

// unpublished collects the events of one transaction.
type unpublished struct {
	tx     *bolt.Tx
	events []Event
}

// publish announces a change if its transaction commits. A transaction's events go together, or a
// listener that the first has woken could read a listCache that has yet to hear of the last.
func (s *Store) publish(tx *bolt.Tx, kind EventKind, agent string, message uint64) {
	if s.unpublished == nil || s.unpublished.tx != tx {
		collected := &unpublished{tx: tx}
		s.unpublished = collected
		tx.OnCommit(func() { s.Events.publishTogether(collected.events...) })
	}
	s.unpublished.events = append(s.unpublished.events, Event{kind, agent, message})
}
