package mail

import (
	"cmp"
	"errors"
	"log/slog"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
)

// Tracker says how far a message has come, lets its sender wait for the reply, and sends a notice
// when a reply is not coming.
type Tracker struct {
	Store  *store.Store
	Roster *roster.Roster
	Gate   Gate
	Links  Links
	Log    *slog.Logger

	waits waits
}

// furthestBehindFirst orders the states, for a message with several recipients.
var furthestBehindFirst = []api.State{api.Refused, api.Declined, api.Unknown, api.Cancelled, api.Ended, api.Held, api.Kept, api.Queued, api.Unread, api.Read, api.Replied}

// StateOf says how far a message has come with each of its recipients.
func (t *Tracker) StateOf(v roster.View, m store.Message) (api.StateSummary, error) {
	summary := api.StateSummary{State: api.Posted, ByRecipient: map[string]api.State{}}
	for i, to := range m.To {
		delivery, err := t.Store.Delivery(to.ID, m.ID)
		if err != nil && !errors.Is(err, store.ErrNotFound) { // it may have expired since it was loaded
			return summary, err
		}
		state := stateOf(v, m, to, delivery)
		name := v.NameOf(to.Identity)
		summary.ByRecipient[name] = state
		if delivery.Held {
			summary.Held = strings.TrimSpace(summary.Held + " " + t.Store.HoldReason(to.ID, m.ID))
		}
		if state == api.Read && partlyRead(delivery) != "" {
			summary.PartlyRead = append(summary.PartlyRead, name)
		}
		if i == 0 || slices.Index(furthestBehindFirst, state) < slices.Index(furthestBehindFirst, summary.State) {
			summary.State = state
		}
	}
	return summary, nil
}

func stateOf(v roster.View, m store.Message, to store.Recipient, delivery store.Delivery) api.State {
	recipient := v.ByID(to.ID)
	live := recipient != nil && recipient.Live
	switch {
	case delivery.Reply != 0:
		return api.Replied
	case delivery.There.Failed():
		return delivery.There.State
	case delivery.Held:
		return api.Held
	case !delivery.Unread:
		return api.Read
	case to.Link() != "" && (delivery.Queued && !live || delivery.There.State == api.Kept): // for its resume, or the next of its name
		return api.Kept
	case delivery.Queued && to.Link() != "":
		return api.Queued
	case !live && (m.Later || recipient != nil && recipient.KeepsMessages()):
		return api.Kept
	case !live:
		return api.Ended
	case to.Link() != "":
		return cmp.Or(delivery.There.State, api.Queued) // it has none if it was cancelled before its first state report
	case delivery.Declined, v.WhyHeld(*recipient, m.From.ID) != "":
		return api.Held
	case delivery.Queued && delivery.Reminders+delivery.Retries == 0:
		return api.Queued
	}
	return api.Unread
}

// Agents lists who can be messaged, with whom each of them owes an answer.
func (t *Tracker) Agents(v roster.View) ([]api.Agent, error) {
	open, err := t.openQuestions(nil)
	if err != nil {
		return nil, err
	}
	owed := map[string][]store.Delivery{}
	for _, ask := range slices.Concat(open, t.waits.current()) {
		if !ask.IsWithheld() {
			owed[ask.To] = append(owed[ask.To], ask)
		}
	}
	return t.Roster.List(v, owed)
}
