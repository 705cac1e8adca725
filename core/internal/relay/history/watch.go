package history

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/events"
	"agentrelay.invalid/relay/core/internal/relay/roster"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

const (
	// maxTracked is how many of the latest messages have their changes of state reported.
	maxTracked = 500

	// eventGap makes one event of a burst of changes, so that a watcher does not slow the senders.
	eventGap = 20 * time.Millisecond
)

// Watcher is what one open stream has been told.
type Watcher struct {
	log    *Log
	filter store.Filter
	reader roster.Member
	cursor uint64

	reportsStates bool
	roster        *wire.Roster
	tracked       []tracked
}

type tracked struct {
	envelope store.Message
	told     wire.Standing
}

// Watch prepares a stream.
func (l *Log) Watch(v roster.View, reader roster.Member, q Query) (*Watcher, error) {
	filter, err := l.filter(v, reader, q)
	if err != nil {
		return nil, err
	}
	last, err := l.Store.LastID()
	if err != nil {
		return nil, err
	}
	w := &Watcher{log: l, filter: filter, reader: reader, cursor: q.After, reportsStates: q.States}
	switch {
	case q.FromNow:
		w.cursor = last
	case q.After > last:
		w.cursor = 0 // the store is a new one, so all of it is news
	}
	if !q.States {
		return w, nil
	}
	span, _, err := l.Store.Tail(filter, store.Span{Before: w.cursor + 1}, maxTracked)
	if err != nil {
		return nil, err
	}
	envelopes, err := l.Store.Envelopes(filter, span)
	for _, envelope := range envelopes {
		w.tracked = append(w.tracked, tracked{envelope: envelope})
	}
	return w, err
}

// Run tells of an event at once and at each change, and of nil at each quiet heartbeat. It
// returns when ctx ends or anything fails: the client's next request gets the cause.
func (w *Watcher) Run(ctx context.Context, tell func(*wire.Event) error) {
	listener := w.log.Events.Listen(func(e events.Event) bool { return w.reportsStates || e.Kind == events.Stored })
	defer listener.Close()
	if w.reportsStates {
		defer w.log.Roster.Follow()()
	}
	told := time.Now()
	for first := true; ctx.Err() == nil; first = false {
		event, more, err := w.look(listener.Take())
		if err != nil {
			return
		}
		isNews := first || len(event.Messages) > 0 || len(event.Changed) > 0 || event.Roster != nil
		if isNews {
			err = tell(&event)
			told = time.Now()
		} else if time.Since(told) >= wire.Heartbeat { // others' traffic, or a long search, leaves no quiet moment
			err = tell(nil)
			told = time.Now()
		}
		if err != nil {
			return
		}
		if more {
			continue
		}
		earliest := time.Now().Add(eventGap)
		for !listener.Wait(ctx, roster.UntilNext(wire.Heartbeat)) {
			if ctx.Err() != nil || tell(nil) != nil {
				return
			}
		}
		time.Sleep(time.Until(earliest))
	}
}

// look returns what has changed since the last look, and whether more messages are waiting.
func (w *Watcher) look(news events.News) (event wire.Event, more bool, err error) {
	// The id comes first, so that the view knows every party to a message up to it.
	last, err := w.log.Store.LastID()
	if err != nil {
		return event, false, err
	}
	v, err := w.log.Roster.Look()
	if err != nil {
		return event, false, err
	}
	messages, rest, err := w.log.Store.Log(w.filter, store.Span{After: w.cursor, Before: last + 1})
	if err != nil {
		return event, false, err
	}
	messages = w.log.visible(v, w.reader, messages)
	w.cursor = rest.After
	event.Cursor = w.cursor
	if event.Messages, err = w.log.entries(v, messages); err != nil || !w.reportsStates {
		return event, !rest.Empty(), err
	}
	if event.Roster, err = w.changedRoster(v); err != nil {
		return event, false, err
	}
	event.Changed, err = w.changedStates(v, news)
	for i, m := range messages {
		m.Text = ""
		w.tracked = append(w.tracked, tracked{m, event.Messages[i].Standing})
	}
	w.tracked = slices.Delete(w.tracked, 0, max(0, len(w.tracked)-maxTracked))
	return event, !rest.Empty(), err
}

func (w *Watcher) changedRoster(v roster.View) (*wire.Roster, error) {
	agents, err := w.log.Outcomes.Agents(v)
	if err != nil {
		return nil, err
	}
	now := &wire.Roster{You: v.NameOf(w.reader.Party), Agents: agents}
	holds, err := w.log.Store.Holds()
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

func (w *Watcher) changedStates(v roster.View, news events.News) (map[uint64]wire.Standing, error) {
	changed := map[uint64]wire.Standing{}
	for i, t := range w.tracked {
		if !t.mayHaveChanged(v, news) {
			continue
		}
		if t.envelope.Later || t.told.Held != "" { // it may have passed to a role's next holder
			if stored, err := w.log.Store.Message(t.envelope.ID); err == nil {
				w.tracked[i].envelope.To = stored.To
				w.tracked[i].envelope.Later = stored.Later
			}
		}
		now, err := w.log.Outcomes.Standing(v, w.tracked[i].envelope)
		if err != nil {
			return nil, err
		}
		if !maps.Equal(now.States, t.told.States) || now.PartlyRead != t.told.PartlyRead || now.Held != t.told.Held {
			changed[t.envelope.ID] = now
			w.tracked[i].told = now
		}
	}
	return changed, nil
}

func (t tracked) mayHaveChanged(v roster.View, news events.News) bool {
	if t.told.State == "" || t.told.State == wire.Replied { // nothing follows a reply
		return t.told.State == ""
	}
	return slices.ContainsFunc(t.envelope.To, func(to store.Recipient) bool {
		// A setting that holds messages comes and goes with no event.
		recipient := v.ByID(to.ID)
		isHeld := t.told.Held != "" || recipient != nil && v.Notice(*recipient, t.envelope.From.ID) != ""
		return isHeld != (t.told.States[v.NameOf(to.Party)] == wire.Held) || news.Concerns(to.ID, t.envelope.ID)
	})
}
