package server

import (
	"time"

	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

// A mistyped --as makes a person too, so people are listed only for a while after they were seen.
const (
	personListed  = 7 * 24 * time.Hour
	visitorListed = 10 * time.Minute

	seenPrecision = time.Minute // spares a write on every request
)

// person notes that a person is here. They join by using a name.
func (r *roster) person(who member) (member, error) {
	if time.Since(who.Seen) < seenPrecision {
		return who, nil
	}
	err := r.change(func(c *census) error {
		m := c.holder(who.Name)
		if m == nil {
			agent := store.Agent{Party: store.Party{ID: store.NewID(), Name: who.Name}, Kind: wire.Person, Joined: time.Now(), Visitor: true}
			c.members = append(c.members, member{Agent: agent, presence: presence{live: true}})
			m = &c.members[len(c.members)-1]
		}
		if m.isSession() {
			return keptForSessions(who.Name)
		}
		m.Seen = time.Now()
		who = *m
		return nil
	})
	return who, err
}

// isAway reports whether a person has not been seen for so long that they are no longer listed.
func (m *member) isAway() bool {
	if m.isSession() || m.Seen.IsZero() {
		return false
	}
	if m.Visitor {
		return time.Since(m.Seen) > visitorListed
	}
	return time.Since(m.Seen) > personListed
}
