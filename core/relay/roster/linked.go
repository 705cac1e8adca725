package roster

import (
	"slices"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/relay/store"
)

// An agent on another machine is an agent too, named NAME@LINK. It counts as a session whatever
// it claims to be, so that it has none of a person's rights.

const (
	// linkedKind is the Kind of every such agent.
	linkedKind = "linked"

	// maxLinked bounds the agents that one link can make the roster remember.
	maxLinked = 1000
)

// NewLinkedAgent makes the agent for an agent on another machine. It is not live.
func NewLinkedAgent(link, id, name, claims string) Agent {
	identity := store.Identity{ID: store.LinkedID(link, id), Name: name + "@" + link}
	return Agent{Agent: store.Agent{Identity: identity, Kind: linkedKind, ClaimedKind: claims}}
}

// NewUnlistedAgent makes an entry for SetLinked that says only that an agent still runs. It has no
// name, so it counts only for an agent that the roster knows.
func NewUnlistedAgent(link, id string, isReachable bool) Agent {
	a := Agent{Agent: store.Agent{Identity: store.Identity{ID: store.LinkedID(link, id)}}}
	if a.Status = api.StatusUnknown; !isReachable {
		a.Status = api.StatusOffline
	}
	return a
}

// SetLinked takes the list of the agents on a linked machine. Those that it leaves out have ended.
func (r *Roster) SetLinked(link string, there []Agent) error {
	return r.change(func(t *table) error {
		t.crowded = record.Without(slices.Clone(t.crowded), link)
		for _, a := range t.LinkedTo(link) {
			if !slices.ContainsFunc(there, func(other Agent) bool { return other.ID == a.ID }) {
				a.end()
			}
		}
		for _, now := range there {
			a := t.find(func(a *Agent) bool { return a.ID == now.ID })
			if now.Name == "" {
				t.crowded = record.Union(t.crowded, link)
				if a == nil {
					continue
				}
				now.Identity, now.Kind, now.ClaimedKind = a.Identity, a.Kind, a.ClaimedKind
			}
			if a == nil {
				t.agents = append(t.agents, Agent{})
				a = &t.agents[len(t.agents)-1]
			}
			now.Live = true
			now.Expected = a.Expected
			now.Joined = a.Joined
			if !a.Live {
				now.Joined = time.Now()
			}
			now.StatusSince = a.StatusSince
			if now.Status != a.Status {
				now.StatusSince = time.Now()
			}
			*a = now
		}
		t.trimLinked(link)
		return nil
	})
}

// SetOffline marks a link's agents as offline, since their status is not known while the link is down.
func (r *Roster) SetOffline(link string) error {
	return r.change(func(t *table) error {
		for _, a := range t.LinkedTo(link) {
			a.Status = api.StatusOffline
		}
		return nil
	})
}

// AddLinkedSender returns the agent that a message from another machine came from. One that the
// link's list does not name has ended.
func (r *Roster) AddLinkedSender(sender Agent) (Agent, error) {
	if known := r.ByID(sender.ID); known != nil {
		return *known, nil
	}
	sender.Seen = time.Now()
	err := r.change(func(t *table) error {
		if t.ByID(sender.ID) == nil {
			t.agents = append(t.agents, sender)
			t.trimLinked(sender.Link())
		}
		return nil
	})
	return sender, err
}

// trimLinked forgets the ended agents that joined first, if a link has too many.
func (t *table) trimLinked(link string) {
	excess := len(t.where(func(a *Agent) bool { return a.Link() == link })) - maxLinked
	t.agents = slices.DeleteFunc(t.agents, func(a Agent) bool {
		goes := excess > 0 && !a.Live && a.Link() == link
		if goes {
			excess--
		}
		return goes
	})
}

// LocalAgents returns the people and running sessions of this machine.
func (t *table) LocalAgents() []*Agent { return t.LinkedTo("") }

// LinkedTo returns the live agents of a link.
func (t *table) LinkedTo(link string) []*Agent {
	return t.where(func(a *Agent) bool { return a.Live && a.Link() == link })
}

// LiveAgents returns the people and running sessions of every machine.
func (t *table) LiveAgents() []*Agent { return t.where(func(a *Agent) bool { return a.Live }) }

// Links returns the links that have an agent, running or not.
func (r *Roster) Links() (links []string) {
	for _, a := range r.current.Load().where(func(a *Agent) bool { return a.Link() != "" }) {
		links = record.Union(links, a.Link())
	}
	return links
}
