// Package outcome says how far a message has come, and lets its sender wait for the reply.
package outcome

import (
	"errors"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/internal/relay/roster"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

// Tracker follows messages to their outcome.
type Tracker struct {
	roster.Shared
	// HoldsAll reports whether nothing that a link says may wake a session.
	HoldsAll func(link string) bool

	waits waits
}

// furthestBehindFirst orders the states, for a message with several recipients.
var furthestBehindFirst = []wire.State{wire.Refused, wire.Declined, wire.Ended, wire.Held, wire.Kept, wire.Queued, wire.Unread, wire.Read, wire.Replied}

// Standing says how far a message has come with each of its recipients.
func (t *Tracker) Standing(v roster.View, m store.Message) (wire.Standing, error) {
	standing := wire.Standing{State: wire.Posted, States: map[string]wire.State{}}
	for i, to := range m.To {
		delivery, err := t.Store.Delivery(to.ID, m.ID)
		if err != nil && !errors.Is(err, store.ErrNotFound) { // it may have expired since it was loaded
			return standing, err
		}
		state := stateOf(v, m, to, delivery)
		name := v.NameOf(to.Party)
		standing.States[name] = state
		if delivery.Held {
			standing.Held = strings.TrimSpace(standing.Held + " " + t.Store.HoldReason(to.ID, m.ID))
		}
		if state == wire.Read && partly(delivery) != "" {
			standing.PartlyRead = wire.NamesOf(append(standing.PartlyRead.List(), name)...)
		}
		if i == 0 || slices.Index(furthestBehindFirst, state) < slices.Index(furthestBehindFirst, standing.State) {
			standing.State = state
		}
	}
	return standing, nil
}

func stateOf(v roster.View, m store.Message, to store.Recipient, delivery store.Delivery) wire.State {
	recipient := v.ByID(to.ID)
	live := recipient != nil && recipient.Live
	switch {
	case delivery.Reply != 0:
		return wire.Replied
	case delivery.There.Failed():
		return delivery.There.State
	case delivery.Held:
		return wire.Held
	case !delivery.Unread:
		return wire.Read
	case delivery.Queued && to.Link() != "":
		return wire.Queued
	case !live && m.Later:
		return wire.Kept
	case !live:
		return wire.Ended
	case to.Link() != "":
		return delivery.There.State
	case delivery.Declined, v.Notice(*recipient, m.From.ID) != "":
		return wire.Held
	case delivery.Queued && delivery.Reminders+delivery.Retries == 0:
		return wire.Queued
	}
	return wire.Unread
}
