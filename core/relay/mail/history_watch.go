package mail

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
)

const (
	// maxTracked is how many of the latest messages have their changes of state reported.
	maxTracked = 500

	// eventGap makes one event of a burst of changes, so that a watcher does not slow the senders.
	eventGap = 20 * time.Millisecond
)

// Watcher is one open stream of the log. It remembers what its reader has been told, so that it sends
// only changes.
type Watcher struct {
	history *History
	filter  store.Filter
	reader  roster.Agent
	cursor  uint64

	reportsStates bool
	roster        *api.Roster
	tracked       []tracked
}

// tracked is a message whose changes of state are reported, with the state that was last reported.
type tracked struct {
	message  store.Message
	reported api.StateSummary
}

// Watch prepares a stream.
func (h *History) Watch(v roster.View, reader roster.Agent, q LogQuery) (*Watcher, error) {
	filter, err := h.filter(v, reader, q)
	if err != nil {
		return nil, err
	}
	last, err := h.Store.LastID()
	if err != nil {
		return nil, err
	}
	w := &Watcher{history: h, filter: filter, reader: reader, cursor: q.After, reportsStates: q.States}
	switch {
	case q.FromNow:
		w.cursor = last
	case q.After > last:
		w.cursor = 0 // the store is a new one, so the reader has seen none of it
	}
	if !q.States {
		return w, nil
	}
	span, _, err := h.Store.Tail(filter, store.Span{Before: w.cursor + 1}, maxTracked)
	if err != nil {
		return nil, err
	}
	headers, err := h.Store.Envelopes(filter, span)
	for _, message := range headers {
		w.tracked = append(w.tracked, tracked{message: message})
	}
	return w, err
}

// Run calls send with an event at once and at each change, and with nil as a heartbeat while nothing
// changes. It returns when ctx ends or anything fails: the client's next request gets the cause.
func (w *Watcher) Run(ctx context.Context, send func(*api.Event) error) {
	listener := w.history.Store.Events.Listen(func(e store.Event) bool { return w.reportsStates || e.Kind == store.Stored })
	defer listener.Close()
	if w.reportsStates {
		defer w.history.Roster.Follow()()
	}
	lastSent := time.Now()
	for first := true; ctx.Err() == nil; first = false {
		event, more, err := w.look(listener.Take())
		if err != nil {
			return
		}
		isNews := first || len(event.Messages) > 0 || len(event.Changed) > 0 || event.Roster != nil
		if isNews {
			err = send(&event)
			lastSent = time.Now()
		} else if time.Since(lastSent) >= api.Heartbeat { // events that the filter drops, or a long search, keep the wait below from timing out
			err = send(nil)
			lastSent = time.Now()
		}
		if err != nil {
			return
		}
		if more {
			continue
		}
		earliest := time.Now().Add(eventGap)
		for !listener.Wait(ctx, roster.UntilNext(api.Heartbeat)) {
			if ctx.Err() != nil || send(nil) != nil {
				return
			}
		}
		time.Sleep(time.Until(earliest))
	}
}

// look returns what has changed since the last look, and whether more messages are waiting.
func (w *Watcher) look(news store.News) (event api.Event, more bool, err error) {
	// The id comes first, so that the view has the sender and recipients of every message up to it.
	last, err := w.history.Store.LastID()
	if err != nil {
		return event, false, err
	}
	v, err := w.history.Roster.Look()
	if err != nil {
		return event, false, err
	}
	messages, rest, err := w.history.Store.Log(w.filter, store.Span{After: w.cursor, Before: last + 1})
	if err != nil {
		return event, false, err
	}
	messages = w.history.visible(v, w.reader, messages)
	w.cursor = rest.After
	event.Cursor = w.cursor
	if event.Messages, err = w.history.entries(v, messages); err != nil || !w.reportsStates {
		return event, !rest.Empty(), err
	}
	if event.Roster, err = w.changedRoster(v); err != nil {
		return event, false, err
	}
	event.Changed, err = w.changedStates(v, news)
	for i, m := range messages {
		m.Text = ""
		w.tracked = append(w.tracked, tracked{m, event.Messages[i].StateSummary})
	}
	w.tracked = slices.Delete(w.tracked, 0, max(0, len(w.tracked)-maxTracked))
	return event, !rest.Empty(), err
}

func (w *Watcher) changedRoster(v roster.View) (*api.Roster, error) {
	agents, err := w.history.Outcomes.Agents(v)
	if err != nil {
		return nil, err
	}
	now := &api.Roster{You: v.NameOf(w.reader.Identity), Agents: agents}
	holds, err := w.history.Store.Holds()
	for _, held := range holds {
		now.Held = append(now.Held, held.ID)
	}
	now.Held = slices.Compact(now.Held)
	if err != nil || reflect.DeepEqual(w.roster, now) {
		return nil, err
	}
	w.roster = now
	return now, nil
}

func (w *Watcher) changedStates(v roster.View, news store.News) (map[uint64]api.StateSummary, error) {
	changed := map[uint64]api.StateSummary{}
	for i, t := range w.tracked {
		if !t.mayHaveChanged(v, news) {
			continue
		}
		if t.reported.Held != "" || w.lacksDelivery(t.message) { // an approval may keep it for a resume
			stored, err := w.history.Store.Message(t.message.ID)
			if errors.Is(err, store.ErrNotFound) {
				continue // with no delivery left, it would seem to have been read
			} else if err != nil {
				return nil, err
			}
			w.tracked[i].message.To = stored.To
			w.tracked[i].message.Later = stored.Later
		}
		now, err := w.history.Outcomes.StateOf(v, w.tracked[i].message)
		if err != nil {
			return nil, err
		}
		if !maps.Equal(now.ByRecipient, t.reported.ByRecipient) || !slices.Equal(now.PartlyRead, t.reported.PartlyRead) || now.Held != t.reported.Held {
			changed[t.message.ID] = now
			w.tracked[i].reported = now
		}
	}
	return changed, nil
}

// lacksDelivery reports whether a message has been deleted since it was loaded, or has passed to a role's next holder.
func (w *Watcher) lacksDelivery(m store.Message) bool {
	return slices.ContainsFunc(m.To, func(to store.Recipient) bool {
		_, err := w.history.Store.Delivery(to.ID, m.ID)
		return errors.Is(err, store.ErrNotFound)
	})
}

func (t tracked) mayHaveChanged(v roster.View, news store.News) bool {
	if t.reported.State == "" {
		return true
	}
	return slices.ContainsFunc(t.message.To, func(to store.Recipient) bool {
		if t.reported.State == api.Replied { // the reply may be cancelled
			return news.Concerns(to.ID, t.message.ID)
		}
		// A setting that holds messages comes and goes with no event.
		recipient := v.ByID(to.ID)
		isHeld := t.reported.Held != "" || recipient != nil && v.WhyHeld(*recipient, t.message.From.ID) != ""
		return isHeld != (t.reported.ByRecipient[v.NameOf(to.Identity)] == api.Held) || news.Concerns(to.ID, t.message.ID)
	})
}
