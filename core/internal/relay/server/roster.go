package server

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/peer"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/tools"
)

// roster knows every agent. Reading it takes no lock.
type roster struct {
	store   *store.Store
	changed func()

	changing sync.Mutex
	current  atomic.Pointer[census]
}

// census is the roster at one moment. It is never edited once it is current.
type census struct {
	members members
	index   map[string]int            // of members, by id
	hidden  map[string][]peer.Process // by tool; see tool.Session

	wasMessaged func(id string) bool
}

func loadRoster(from *store.Store, changed func()) (*roster, error) {
	agents, err := from.Agents()
	if err := cmp.Or(err, from.IndexDeliveries()); err != nil {
		return nil, err
	}
	loaded := &census{hidden: map[string][]peer.Process{}}
	loaded.wasMessaged = func(id string) bool {
		received, err := from.Recent(id, time.Time{})
		return err != nil || len(received) > 0
	}
	for _, agent := range agents {
		m := member{Agent: agent}
		m.live = !m.isSession() || m.Process != peer.Process{} && tools.ByID(m.Kind) != nil
		loaded.members = append(loaded.members, m)
	}
	loaded.reindex()
	r := &roster{store: from, changed: changed}
	r.current.Store(loaded)
	return r, nil
}

func (c *census) reindex() {
	c.index = make(map[string]int, len(c.members))
	for i := range c.members {
		c.index[c.members[i].ID] = i
	}
}

// byID returns nil for an agent that has been forgotten.
func (c *census) byID(id string) *member {
	if at, known := c.index[id]; known {
		return &c.members[at]
	}
	return nil
}

// change edits a copy of the roster, which becomes current only once it is on disk.
func (r *roster) change(edit func(*census) error) error {
	r.changing.Lock()
	defer r.changing.Unlock()
	before := r.current.Load()
	after := &census{slices.Clone(before.members), before.index, maps.Clone(before.hidden), before.wasMessaged}
	if err := edit(after); err != nil {
		return err
	}
	var save []store.Agent
	differs := len(after.members) != len(before.members)
	for i := range after.members {
		now := &after.members[i]
		was := before.byID(now.ID)
		if was == nil || was.Agent != now.Agent {
			save = append(save, now.Agent)
		}
		differs = differs || len(save) > 0 || was.presence != now.presence
	}
	if !differs {
		r.current.Store(after) // with the latest inboxes and hidden processes
		return nil
	}
	after.reindex()
	var forget []string
	for id := range before.index {
		if after.byID(id) == nil {
			forget = append(forget, id)
		}
	}
	if len(save)+len(forget) > 0 {
		if err := r.store.ChangeAgents(save, forget); err != nil {
			return err
		}
	}
	r.current.Store(after)
	r.changed()
	return nil
}

// edit changes one member, if it is still known.
func (r *roster) edit(id string, edit func(*member)) error {
	return r.change(func(c *census) error {
		if m := c.byID(id); m != nil {
			edit(m)
		}
		return nil
	})
}

// forget drops the ended sessions and the people that were last seen before a time, and have
// nothing left to read.
func (r *roster) forget(before time.Time) error {
	withUnread, err := r.store.WithUnread()
	if err != nil {
		return err
	}
	return r.change(func(c *census) error {
		for _, person := range c.members.where(func(m *member) bool { return !m.isSession() && m.Seen.IsZero() }) {
			person.Seen = time.Now() // an earlier release did not note it
		}
		c.members = slices.DeleteFunc(c.members, func(m member) bool {
			// A person whose name is now kept for a tool's sessions could not join again.
			stays := m.isSession() && m.live || !m.isSession() && isSessionName(m.Name)
			return !stays && m.Joined.Before(before) && m.Seen.Before(before) && !slices.Contains(withUnread, m.ID)
		})
		return nil
	})
}
