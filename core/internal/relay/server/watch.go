package server

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

const (
	// maxTracked is how many of the latest messages have their changes of state reported.
	maxTracked = 500

	// eventGap makes one event of a burst of changes, so that a watcher does not slow the senders.
	eventGap = 20 * time.Millisecond
)

func init() { registerStream("GET /watch", (*server).watch, "with", "after", "states") }

// watcher is what one open stream has been told.
type watcher struct {
	*server
	filter store.Filter
	asker  member
	cursor uint64

	reportsStates bool
	roster        *wire.Roster
	tracked       []tracked
}

type tracked struct {
	envelope store.Message
	told     wire.Standing
}

// watch streams a line of JSON at once and at each change, and an empty line while there is none.
func (s *server) watch(w http.ResponseWriter, c call) error {
	watching, err := s.newWatcher(c)
	if err != nil {
		return err
	}
	if watching.reportsStates {
		defer s.followSessions()()
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	encoder := json.NewEncoder(w)
	for first := true; ; first = false {
		changed := s.changes.next()
		event, more, err := watching.look()
		if err != nil {
			return nil // the stream has begun; the client's next request gets the cause
		}
		if first || len(event.Messages) > 0 || len(event.Changed) > 0 || event.Roster != nil {
			_ = encoder.Encode(event) // a client that has gone fails the flush too
		}
		if c.Context().Err() != nil {
			return nil
		}
		if !more && !awaitChange(c.Context(), w, changed) {
			return nil
		}
	}
}

// awaitChange reports false if the client has gone or the relay is stopping.
func awaitChange(ctx context.Context, w http.ResponseWriter, changed <-chan struct{}) bool {
	earliest := time.Now().Add(eventGap)
	for http.NewResponseController(w).Flush() == nil {
		select {
		case <-changed:
			time.Sleep(time.Until(earliest))
			return true
		case <-time.After(untilNext(wire.Heartbeat)):
			_, _ = io.WriteString(w, "\n")
		case <-ctx.Done():
			return false
		}
	}
	return false
}

func (s *server) newWatcher(c call) (*watcher, error) {
	filter, asker, err := s.logFilter(c)
	after, afterErr := c.number("after")
	last, storeErr := s.store.LastID()
	if err := cmp.Or(err, afterErr, storeErr); err != nil {
		return nil, err
	}
	w := &watcher{server: s, filter: filter, asker: asker, cursor: last, reportsStates: c.query.Has("states")}
	switch {
	case after > last:
		w.cursor = 0 // the store is a new one, so all of it is news
	case c.query.Has("after"):
		w.cursor = after
	}
	if !w.reportsStates {
		return w, nil
	}
	span, _, err := s.store.Tail(filter, store.Span{Before: w.cursor + 1}, maxTracked)
	if err != nil {
		return nil, err
	}
	envelopes, err := s.store.Envelopes(filter, span)
	for _, envelope := range envelopes {
		w.tracked = append(w.tracked, tracked{envelope: envelope})
	}
	return w, err
}

// look returns what has changed since the last look, and whether more messages are waiting.
func (w *watcher) look() (event wire.Event, more bool, err error) {
	// The id comes first, so that the snapshot knows every party to a message up to it.
	last, storeErr := w.store.LastID()
	v, err := w.server.look()
	if err := cmp.Or(storeErr, err); err != nil {
		return event, false, err
	}
	messages, rest, err := w.store.Log(w.filter, store.Span{After: w.cursor, Before: last + 1})
	if err != nil {
		return event, false, err
	}
	w.cursor = rest.After
	event.Cursor = w.cursor
	if event.Messages, err = w.entries(v, messages); err != nil || !w.reportsStates {
		return event, !rest.Empty(), err
	}
	var rosterErr error
	event.Roster, rosterErr = w.changedRoster(v)
	event.Changed, err = w.changedStates(v)
	for i, m := range messages {
		m.Text = ""
		w.tracked = append(w.tracked, tracked{m, event.Messages[i].Standing})
	}
	w.tracked = slices.Delete(w.tracked, 0, max(0, len(w.tracked)-maxTracked))
	return event, !rest.Empty(), cmp.Or(rosterErr, err)
}

func (w *watcher) changedRoster(v snapshot) (*wire.Roster, error) {
	agents, err := w.agentList(v)
	you := v.currentNames()(w.asker.Party)
	if err != nil || w.roster != nil && w.roster.You == you && slices.Equal(w.roster.Agents, agents) {
		return nil, err
	}
	w.roster = &wire.Roster{You: you, Agents: agents}
	return w.roster, nil
}

func (w *watcher) changedStates(v snapshot) (map[uint64]wire.Standing, error) {
	changed := map[uint64]wire.Standing{}
	nameOf := v.currentNames()
	for i, t := range w.tracked {
		if t.told.State == wire.Replied {
			continue // nothing follows that
		}
		now, err := w.standing(v, t.envelope, nameOf)
		if err != nil {
			return nil, err
		}
		if !maps.Equal(now.States, t.told.States) {
			changed[t.envelope.ID] = now
			w.tracked[i].told = now
		}
	}
	return changed, nil
}
