package server

import (
	"cmp"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

func init() { register("GET /log", (*server).logPage, "with", "since", "after", "before", "limit") }

// furthestBehindFirst orders the states, for a message with several recipients.
var furthestBehindFirst = []wire.State{wire.Ended, wire.Held, wire.Kept, wire.Queued, wire.Unread, wire.Read, wire.Replied}

// logPage answers with the first page of the latest messages between two ids. It changes nothing.
func (s *server) logPage(c call) (any, error) {
	filter, _, err := s.logFilter(c)
	after, afterErr := c.number("after")
	before, beforeErr := c.number("before")
	limit, limitErr := c.number("limit")
	last, storeErr := s.store.LastID()
	if err := cmp.Or(err, afterErr, beforeErr, limitErr, storeErr); err != nil {
		return nil, err
	}
	span := store.Span{After: after, Before: min(cmp.Or(before, math.MaxUint64), last+1)}
	page := wire.LogPage{End: span.Before - 1}
	if limit > 0 {
		if span, page.Earlier, err = s.store.Tail(filter, span, int(limit)); err != nil {
			return nil, err
		}
	}
	messages, rest, err := s.store.Log(filter, span)
	if err != nil {
		return nil, err
	}
	page.Cursor = rest.After
	page.Messages, err = s.entries(c.snapshot, messages)
	return page, err
}

// logFilter returns what a request asks for, less what its caller may not see.
func (s *server) logFilter(c call) (filter store.Filter, asker member, err error) {
	if asker, err = s.asker(c); err != nil {
		return filter, asker, err
	}
	if asker.Kind != wire.Person {
		filter.Own = asker.ID
	}
	if c.query.Has("since") {
		if filter.Since, err = time.Parse(time.RFC3339Nano, c.query.Get("since")); err != nil {
			return filter, asker, badRequest("since must be a time in RFC 3339 form")
		}
	}
	switch with := c.query.Get("with"); {
	case strings.HasPrefix(with, "#"):
		filter.Channel, err = checkName(with, "#")
	case with != "":
		filter.Name, filter.Holders, err = s.holders(c.snapshot, with, asker)
	}
	return filter, asker, err
}

// holders returns the agents, running or not, that go by a name. A name that nobody ever had is
// refused, so that a typing mistake does not pass for silence.
func (s *server) holders(v snapshot, given string, asker member) (name string, ids []string, err error) {
	m, lookupErr := v.addressed(given, true)
	if lookupErr == nil {
		ids = append(ids, m.ID)
	}
	if name, err = checkAddress(given); err != nil {
		return m.Name, ids, lookupErr // a tool may allow names that the relay does not
	}
	for _, m := range v.members {
		if m.Name == name && !slices.Contains(ids, m.ID) {
			ids = append(ids, m.ID)
		}
	}
	if len(ids) > 0 || name == asker.Name {
		return name, ids, nil
	}
	_, spoke, err := s.store.Tail(store.Filter{Name: name}, store.Span{Before: math.MaxUint64}, 0)
	if err == nil && !spoke {
		err = refuse(http.StatusNotFound, "unknown_name", "`relay agents` lists the names. A channel is written '#"+name+"', in quotes.",
			"nobody is called @%s", name)
	}
	return name, nil, err
}

// entries gives each party the name that it has now, which is the one to answer.
func (s *server) entries(v snapshot, messages []store.Message) ([]wire.Entry, error) {
	nameOf := v.currentNames()
	entries := make([]wire.Entry, 0, len(messages))
	for _, m := range messages {
		entry := wire.Entry{Message: s.present(m), To: []string{}}
		entry.From = nameOf(m.From)
		for _, to := range m.To {
			entry.To = append(entry.To, nameOf(to.Party))
		}
		var err error
		if entry.Standing, err = s.standing(v, m, nameOf); err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func (s *server) standing(v snapshot, m store.Message, nameOf func(store.Party) string) (wire.Standing, error) {
	standing := wire.Standing{State: wire.Posted, States: map[string]wire.State{}}
	for i, to := range m.To {
		state, err := s.stateOf(v, m, to)
		if err != nil {
			return standing, err
		}
		standing.States[nameOf(to.Party)] = state
		if i == 0 || slices.Index(furthestBehindFirst, state) < slices.Index(furthestBehindFirst, standing.State) {
			standing.State = state
		}
	}
	return standing, nil
}

func (v snapshot) currentNames() func(store.Party) string {
	names := make(map[string]string, len(v.members))
	for _, m := range v.members {
		names[m.ID] = m.Name
	}
	return func(party store.Party) string { return cmp.Or(names[party.ID], party.Name) }
}
