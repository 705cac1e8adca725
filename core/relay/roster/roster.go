// Package roster knows who exists and where: the sessions that the tools run, the people, and
// the names that lead to each.
package roster

import (
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/tools/tool"
)

// Config is what a Roster is loaded with.
type Config struct {
	Tools  tool.List   // those whose sessions can join
	Host   host.Host   // where the tools keep their session files and settings
	Folder host.Folder // holds the record, which says which tools are connected
	Socket string      // goes into the commands that sessions are handed
	Store  *store.Store
	Log    *slog.Logger
}

// Roster knows every agent. Reading it takes no lock.
type Roster struct {
	config    Config
	setup     atomic.Pointer[setup]
	scans     scans
	followers atomic.Int32

	changing sync.Mutex
	current  atomic.Pointer[table]
}

// table is the roster at one moment. It is never edited once it is current.
type table struct {
	members []Agent                   // in the order of joining
	index   map[string]int            // of members, by id
	hidden  map[string][]proc.Process // by tool; see tool.Session
	store   *store.Store
	tools   tool.List
}

// Load reads the roster from the store.
func Load(config Config) (*Roster, error) {
	agents, err := config.Store.Agents()
	if err != nil {
		return nil, err
	}
	loaded := &table{hidden: map[string][]proc.Process{}, store: config.Store, tools: config.Tools}
	for _, agent := range agents {
		m := Agent{Agent: agent}
		m.Live = !m.IsSession() || m.Process != proc.Process{}
		if m.Link() != "" {
			m.Live = m.Seen.IsZero()
		}
		loaded.members = append(loaded.members, m)
	}
	loaded.reindex()
	r := &Roster{config: config}
	r.current.Store(loaded)
	return r, nil
}

func (c *table) reindex() {
	c.index = make(map[string]int, len(c.members))
	for i := range c.members {
		c.index[c.members[i].ID] = i
	}
}

// ByID returns nil for an agent that has been forgotten.
func (c *table) ByID(id string) *Agent {
	if at, known := c.index[id]; known {
		return &c.members[at]
	}
	return nil
}

// LastSeen is ByID on the roster as it stands, with no search for sessions.
func (r *Roster) LastSeen(id string) *Agent { return r.current.Load().ByID(id) }

// Holds is View.Holds on the roster as it stands.
func (r *Roster) Holds(session, sender string) bool {
	now := r.current.Load()
	m := now.ByID(session)
	return m != nil && now.Holds(*m, sender)
}

// change edits a copy of the roster, which becomes current only once it is on disk.
func (r *Roster) change(edit func(*table) error) error {
	r.changing.Lock()
	defer r.changing.Unlock()
	before := r.current.Load()
	after := &table{slices.Clone(before.members), before.index, maps.Clone(before.hidden), before.store, before.tools}
	if err := edit(after); err != nil {
		return err
	}
	after.assignRoles(before)
	after.passOnPauses()
	var save []store.Agent
	var changed, forget []string
	for i := range after.members {
		now := &after.members[i]
		was := before.ByID(now.ID)
		if was == nil || was.Agent != now.Agent {
			save = append(save, now.Agent)
			changed = append(changed, now.ID)
		} else if was.Presence != now.Presence {
			changed = append(changed, now.ID)
		}
	}
	if len(save) > 0 || len(after.members) != len(before.members) {
		after.reindex()
		for id := range before.index {
			if after.ByID(id) == nil {
				forget = append(forget, id)
			}
		}
		if err := r.config.Store.ChangeAgents(save, forget); err != nil {
			return err
		}
	}
	r.current.Store(after)
	if len(save) > 0 {
		r.passOnKept(after)
	}
	for _, id := range append(changed, forget...) {
		r.config.Store.Events.Publish(store.AgentChanged, id, 0)
	}
	return nil
}

// Edit changes one member, if it is still known.
func (r *Roster) Edit(id string, edit func(*Agent)) error {
	return r.change(func(c *table) error {
		if m := c.ByID(id); m != nil {
			edit(m)
		}
		return nil
	})
}
