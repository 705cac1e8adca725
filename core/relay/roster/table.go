package roster

import (
	"cmp"
	"slices"

	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/tools/tool"
)

// table is the roster at one moment. It is never edited once it is current.
type table struct {
	agents []Agent                   // in the order of joining
	index  map[string]int            // of agents, by id
	hidden map[string][]proc.Process // by tool; see tool.Session
	// crowded names the links that have more agents than they list.
	crowded []string
	store   *store.Store
	tools   tool.List
}

func (t *table) reindex() {
	t.index = make(map[string]int, len(t.agents))
	for i := range t.agents {
		t.index[t.agents[i].ID] = i
	}
}

// ByID returns nil for an agent that has been forgotten.
func (t *table) ByID(id string) *Agent {
	if at, known := t.index[id]; known {
		return &t.agents[at]
	}
	return nil
}

// find returns the first agent that matches, or nil. The pointer is valid until an agent is appended.
func (t *table) find(matches func(*Agent) bool) *Agent {
	for i := range t.agents {
		if matches(&t.agents[i]) {
			return &t.agents[i]
		}
	}
	return nil
}

func (t *table) where(matches func(*Agent) bool) (found []*Agent) {
	for i := range t.agents {
		if matches(&t.agents[i]) {
			found = append(found, &t.agents[i])
		}
	}
	return found
}

// lastEnded returns the matching session that ended last, or nil.
func (t *table) lastEnded(matches func(*Agent) bool) *Agent {
	ended := t.where(func(a *Agent) bool { return !a.Live && matches(a) })
	if len(ended) == 0 {
		return nil
	}
	return slices.MaxFunc(ended, func(a, b *Agent) int { return cmp.Or(a.Seen.Compare(b.Seen), a.Joined.Compare(b.Joined)) })
}

// holder returns the live agent that owns a name, or nil.
func (t *table) holder(name string) *Agent {
	return t.find(func(a *Agent) bool { return a.Live && a.owns(name) })
}

// lastHolder returns the agent that has a main name now, or else the one that had it last, or nil.
func (t *table) lastHolder(name string) *Agent {
	isCalled := func(a *Agent) bool { return a.Name == name }
	return cmp.Or(t.find(func(a *Agent) bool { return a.Live && isCalled(a) }), t.lastEnded(isCalled))
}

// resolvesTo reports whether a name addresses an agent. An alias does not while the same name is
// reserved as the project name of a session in another folder or login.
func (t *table) resolvesTo(a *Agent, name string) bool {
	isKept := func(other *Agent) bool {
		return other.IsSession() && other.projectName() == name && !other.samePlace(a) && other.keepsName()
	}
	return a.answersTo(name) && (a.owns(name) || t.find(isKept) == nil)
}

// otherHolder returns another live agent that answers to a name, or nil.
func (t *table) otherHolder(a *Agent, name string) *Agent {
	return t.find(func(other *Agent) bool { return other.Live && other != a && t.resolvesTo(other, name) })
}

// isFreeFor reports whether a session may take a name: nobody has it, and no other place keeps it.
func (t *table) isFreeFor(a *Agent, name string) bool {
	return t.find(func(other *Agent) bool {
		elsewhere := other.Folder != "" && !a.samePlace(other)
		return other != a && (other.Live || elsewhere) && t.resolvesTo(other, name) && other.keepsName()
	}) == nil
}
