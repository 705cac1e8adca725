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

const (
	// maxPointers is how many pointers go in one hand-over or one introduction.
	maxPointers = 50

	// lastRoundTimeout bounds the attempts that a stopping relay waits for.
	lastRoundTimeout = time.Second
)

// Deliverer hands sessions their pointers. It writes to the inboxes that a tool.Finder provides,
// answers the plugins and hooks that come to collect, and repeats pointers to unread messages.
type Deliverer struct {
	Store  *store.Store
	Roster *roster.Roster
	Gate   Gate
	Log    *slog.Logger

	fyiPointers sync.Map // by session: the latest fyiPointer

	mu       sync.Mutex
	unmarked map[string][]uint64 // by session: the messages that were handed over, but could not be marked so in the store
}

// Run hands queued pointers to the sessions that have an inbox, and reminds all sessions of what
// they have not read, until ctx ends.
func (d *Deliverer) Run(ctx context.Context) {
	listener := d.Store.Events.Listen(func(e store.Event) bool { return e.Kind == store.Queued || e.Kind == store.AgentChanged })
	defer listener.Close()
	all := &couriers{Deliverer: d, byRun: map[sessionRun]*courier{}, attemptEnded: listener.Wake}
	all.attempts.Go(func() { d.remind(ctx) })
	for ctx.Err() == nil {
		listener.Wait(ctx, all.round(ctx))
	}
	// A pointer that was written and not noted is written again, so attempts get time to finish.
	// One last round follows: a message may just have been acknowledged, and it could be long before
	// a command starts the next relay.
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		all.attempts.Wait()
		all.round(ctx)
		all.attempts.Wait()
	}()
	select {
	case <-finished:
	case <-time.After(lastRoundTimeout):
	}
}

// admitQueued returns the messages whose pointers a session has yet to be handed, and may be now.
// It asks the gate about each, which holds those that need approval. It looks either at the
// messages that wake nobody, or at all the others.
func (d *Deliverer) admitQueued(session string, fyi bool, limit int) ([]store.Message, error) {
	d.markHanded(session) // retries any marks that failed
	handed := d.unmarkedFor(session)
	recipient := d.Roster.ByID(session)
	for recipient != nil { // a message that is held leaves the queue, so each pass has fewer to check
		var due []store.Delivery
		queued, err := d.Store.Queued(session, limit, func(delivery store.Delivery) bool {
			isDue := delivery.FYI == fyi && !slices.Contains(handed, delivery.ID) && !d.Roster.IsHolding(session, delivery.From)
			if isDue {
				due = append(due, delivery)
			}
			return isDue
		})
		if err != nil {
			return nil, err
		}
		if allPass, err := d.passOrHoldAll(*recipient, due[:len(queued)]); err != nil {
			return nil, err
		} else if allPass {
			return queued, nil
		}
	}
	return nil, nil
}

// passOrHoldAll takes out of the queue, for approval, the messages that may not prompt a session.
func (d *Deliverer) passOrHoldAll(session roster.Agent, due []store.Delivery) (allPass bool, _ error) {
	allPass = true
	for _, delivery := range due {
		passes, err := d.Gate.PassOrHold(session, delivery)
		if err != nil {
			return false, err
		}
		allPass = allPass && passes
	}
	return allPass, nil
}

// markHanded notes that a session took some pointers. If the write fails, the ids are kept in
// memory and the next call tries again, since each repeat of a pointer can cost a model's turn.
func (d *Deliverer) markHanded(session string, ids ...uint64) {
	all := append(d.unmarkedFor(session), ids...)
	if len(all) == 0 {
		return
	}
	err := d.Store.MarkHanded(session, all...)
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.unmarked == nil {
		d.unmarked = map[string][]uint64{}
	}
	switch {
	case err == nil:
		d.unmarked[session] = slices.DeleteFunc(d.unmarked[session], func(id uint64) bool { return slices.Contains(all, id) })
	case len(ids) > 0:
		d.Log.Error("noting a pointer as handed over", "error", err)
		d.unmarked[session] = append(d.unmarked[session], ids...)
	}
}

func (d *Deliverer) unmarkedFor(session string) []uint64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.unmarked[session])
}

func pointers(v roster.View, session roster.Agent, messages []store.Message) (texts []string) {
	for _, message := range messages {
		to, _ := message.Recipient(session.ID)
		texts = append(texts, frame.Pointer(v.Speller(session), message, to))
	}
	return texts
}

func idsOf(messages []store.Message) (ids []uint64) {
	for _, message := range messages {
		ids = append(ids, message.ID)
	}
	return ids
}
