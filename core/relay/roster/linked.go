package roster

import (
	"slices"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/relay/store"
)

// An agent on another machine is a member too, named NAME@LINK. It counts as a session whatever
// it claims to be, so that it has none of a person's rights.

const (
	// linkedKind is the Kind of every such member.
	linkedKind = "linked"

	// maxLinked bounds the members that one link can make the roster remember.
	maxLinked = 1000
)

// Linked makes the member for an agent on another machine. It is not live.
func Linked(link, id, name, claims string) Agent {
	party := store.Identity{ID: store.LinkedID(link, id), Name: name + "@" + link}
	return Agent{Agent: store.Agent{Identity: party, Kind: linkedKind, Claims: claims}}
}

// SetLinked takes a link's list of who is there. Those that it leaves out have ended.
func (r *Roster) SetLinked(link string, there []Agent) error {
	return r.change(func(c *table) error {
		for _, m := range c.LinkedTo(link) {
			if !slices.ContainsFunc(there, func(other Agent) bool { return other.ID == m.ID }) {
				m.end()
			}
		}
		for _, now := range there {
			m := c.find(func(m *Agent) bool { return m.ID == now.ID })
			if m == nil {
				c.members = append(c.members, Agent{})
				m = &c.members[len(c.members)-1]
			}
			now.Live = true
			now.Joined = m.Joined
			if !m.Live {
				now.Joined = time.Now()
			}
			now.StatusSince = m.StatusSince
			if now.Status != m.Status {
				now.StatusSince = time.Now()
			}
			*m = now
		}
		c.trimLinked(link)
		return nil
	})
}

// SetOffline notes that nothing is known of how a link's agents stand.
func (r *Roster) SetOffline(link string) error {
	return r.change(func(c *table) error {
		for _, m := range c.LinkedTo(link) {
			m.Status = api.StatusOffline
		}
		return nil
	})
}

// MeetLinked returns the member that a message from another machine came from. One that the
// link's list does not name has ended.
func (r *Roster) MeetLinked(sender Agent) (Agent, error) {
	if known := r.LastSeen(sender.ID); known != nil {
		return *known, nil
	}
	sender.Seen = time.Now()
	err := r.change(func(c *table) error {
		if c.ByID(sender.ID) == nil {
			c.members = append(c.members, sender)
			c.trimLinked(sender.Link())
		}
		return nil
	})
	return sender, err
}

// trimLinked forgets the ended members that joined first, if a link has too many.
func (c *table) trimLinked(link string) {
	excess := len(c.where(func(m *Agent) bool { return m.Link() == link })) - maxLinked
	c.members = slices.DeleteFunc(c.members, func(m Agent) bool {
		goes := excess > 0 && !m.Live && m.Link() == link
		if goes {
			excess--
		}
		return goes
	})
}

// LinkedTo returns the live members of a link, or with "", those of this machine.
func (c *table) LinkedTo(link string) []*Agent {
	return c.where(func(m *Agent) bool { return m.Live && m.Link() == link })
}

// Links returns the links that have a live member.
func (r *Roster) Links() (links []string) {
	for _, m := range r.current.Load().where(func(m *Agent) bool { return m.Live && m.Link() != "" }) {
		links = record.Union(links, m.Link())
	}
	return links
}
