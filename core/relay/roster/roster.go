// Package roster is the relay's list of agents: the sessions that the tools run, the people, the
// agents on linked machines, and the names that lead to each.
//
// Callers take a View, which is a snapshot, with Roster.Look (view.go). Look first scans the tools
// for sessions (scan.go), and what it finds joins the roster (join.go). Every edit goes through
// Roster.change (roster.go). Names are resolved in lookup.go.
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
	scanners  map[string]*scanner // by tool id
	followers atomic.Int32

	changing sync.Mutex // held for each edit
	current  atomic.Pointer[table]
}

// Load reads the roster from the store.
func Load(config Config) (*Roster, error) {
	agents, err := config.Store.Agents()
	if err != nil {
		return nil, err
	}
	loaded := &table{hidden: map[string][]proc.Process{}, store: config.Store, tools: config.Tools}
	for _, agent := range agents {
		a := Agent{Agent: agent}
		a.Live = !a.IsSession() || a.Process != proc.Process{}
		if a.Link() != "" {
			a.Live = a.Seen.IsZero() // Seen is set when the agent ends
		}
		loaded.agents = append(loaded.agents, a)
	}
	loaded.reindex()
	r := &Roster{config: config, scanners: map[string]*scanner{}}
	for _, id := range config.Tools.IDs() {
		r.scanners[id] = &scanner{}
	}
	r.current.Store(loaded)
	return r, nil
}

// ByID returns an agent as it was last seen, or nil. Unlike Look, it does not scan for sessions.
func (r *Roster) ByID(id string) *Agent { return r.current.Load().ByID(id) }

// IsHolding is View.IsHolding on the roster as it is now.
func (r *Roster) IsHolding(session, sender string) bool {
	now := r.current.Load()
	a := now.ByID(session)
	return a != nil && now.IsHolding(*a, sender)
}

// change edits a copy of the roster, which becomes current only once it is on disk.
func (r *Roster) change(edit func(*table) error) error {
	r.changing.Lock()
	defer r.changing.Unlock()
	before := r.current.Load()
	after := &table{slices.Clone(before.agents), before.index, maps.Clone(before.hidden), before.crowded, before.store, before.tools}
	if err := edit(after); err != nil {
		return err
	}
	after.assignRoles(before)
	after.inheritPauses()
	var save []store.Agent
	var changed, forget []string
	for i := range after.agents {
		now := &after.agents[i]
		was := before.ByID(now.ID)
		if was == nil || was.Agent != now.Agent {
			save = append(save, now.Agent)
			changed = append(changed, now.ID)
		} else if was.Presence != now.Presence {
			changed = append(changed, now.ID)
		}
	}
	if len(save) > 0 || len(after.agents) != len(before.agents) {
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

// Edit changes one agent, if it is still known.
func (r *Roster) Edit(id string, edit func(*Agent)) error {
	return r.change(func(t *table) error {
		if a := t.ByID(id); a != nil {
			edit(a)
		}
		return nil
	})
}
