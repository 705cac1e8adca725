package mail

import (
	"cmp"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
)

// History shows the log to people and sessions: a page of it, or a stream of all that follows. It
// changes nothing.
type History struct {
	Store    *store.Store
	Roster   *roster.Roster
	Gate     Gate
	Outcomes *Tracker
}

// LogQuery picks messages. A zero field sets no bound.
type LogQuery struct {
	With          string // an address, or #channel
	Other         string // with With, only what either sent to the other
	Grep          string
	Since, Until  time.Time
	After, Before uint64
	Limit         uint64 // only the latest so many

	// Only for Watch:
	FromNow bool // rather than from After
	States  bool // also report who can be messaged, and changes to the latest messages' states
}

// Page returns the first page of what a query picks.
func (h *History) Page(v roster.View, reader roster.Agent, q LogQuery) (page api.LogPage, err error) {
	filter, err := h.filter(v, reader, q)
	if err != nil {
		return page, err
	}
	last, err := h.Store.LastID()
	if err != nil {
		return page, err
	}
	span := store.Span{After: q.After, Before: min(cmp.Or(q.Before, math.MaxUint64), last+1)}
	page.End = span.Before - 1
	if q.Limit > 0 {
		if span, page.Earlier, err = h.Store.Tail(filter, span, int(q.Limit)); err != nil {
			return page, err
		}
	}
	messages, rest, err := h.Store.Log(filter, span)
	if err != nil {
		return page, err
	}
	page.Cursor = rest.After
	page.Messages, err = h.entries(v, h.visible(v, reader, messages))
	return page, err
}

// filter returns what a query asks for, less what its reader may not see.
func (h *History) filter(v roster.View, reader roster.Agent, q LogQuery) (filter store.Filter, err error) {
	filter = store.Filter{Since: q.Since, Until: q.Until, Grep: q.Grep}
	if reader.IsSession() {
		filter.Own = reader.ID
	}
	if q.Other != "" {
		if q.With == "" || strings.HasPrefix(q.With, "#") || strings.HasPrefix(q.Other, "#") {
			return filter, problem.Refuse(http.StatusBadRequest, "bad_name", "Give two names, or one channel alone.", "a pair is two sessions or people")
		}
		if filter.Other, filter.OtherHolders, err = h.holders(v, q.Other, reader); err != nil {
			return filter, err
		}
	}
	switch {
	case q.With == api.NoticeSender:
		filter.Name = q.With
	case strings.HasPrefix(q.With, "#"):
		filter.Channel, err = api.ParseChannel(q.With)
	case q.With != "":
		filter.Name, filter.Holders, err = h.holders(v, q.With, reader)
	}
	return filter, err
}

// holders returns the agents, running or not, that go by a name. A name that nobody ever had is
// refused, so that a typing mistake does not pass for silence.
func (h *History) holders(v roster.View, typed string, reader roster.Agent) (name string, ids []string, err error) {
	agent, lookupErr := v.Addressed(typed)
	if name, err = api.ParseAddress(typed); err != nil {
		return agent.Name, []string{agent.ID}, lookupErr // a tool may allow names that the relay does not
	}
	ids = v.IDsNamed(name)
	if agent.ID != "" && !slices.Contains(ids, agent.ID) {
		ids = append(ids, agent.ID)
	}
	if len(ids) > 0 || name == reader.Name {
		return name, ids, nil
	}
	_, spoke, err := h.Store.Tail(store.Filter{Name: name}, store.Span{Before: math.MaxUint64}, 0)
	if err == nil && !spoke {
		err = problem.Refuse(http.StatusNotFound, "unknown_name", "`relay agents` lists the names. A channel is written '#"+name+"', in quotes.",
			"nobody is called @%s", name)
	}
	return name, nil, err
}

// visible leaves out what may not reach a session in the mode that it is in now.
func (h *History) visible(v roster.View, reader roster.Agent, messages []store.Message) []store.Message {
	if now := v.ByID(reader.ID); now != nil {
		reader = *now
	}
	return h.Gate.visible(reader, messages)
}

func (h *History) entries(v roster.View, messages []store.Message) ([]api.LoggedMessage, error) {
	entries := make([]api.LoggedMessage, 0, len(messages))
	for _, m := range messages {
		summary, err := h.Outcomes.StateOf(v, m)
		if err != nil {
			return nil, err
		}
		entry := api.LoggedMessage{Message: h.Store.Present(m), To: []string{}, StateSummary: summary}
		entry.From = v.NameOf(m.From)
		for _, to := range m.To {
			entry.To = append(entry.To, v.NameOf(to.Identity))
		}
		entries = append(entries, entry)
	}
	return entries, nil
}
