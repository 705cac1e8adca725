package roster

import (
	"slices"
	"time"
)

// rememberFor is how long an ended session's name is kept from other places, and how long the
// roster remembers an agent on whom nothing depends.
const rememberFor = 30 * 24 * time.Hour

// Forget drops the ended sessions and the people that have long been away, unless they have a
// role, a pause or a stored message.
func (r *Roster) Forget() error {
	v, err := r.Look()
	if err != nil {
		return err
	}
	unneeded := map[string]bool{}
	for _, m := range v.where(v.mayForget) {
		hasMessages, err := r.config.Store.HasMessages(m.ID)
		if err != nil {
			return err
		}
		unneeded[m.ID] = !hasMessages
	}
	return r.change(func(c *table) error {
		for _, m := range c.where(func(m *Agent) bool { return unneeded[m.ID] }) {
			unneeded[m.ID] = c.mayForget(m) // it may have come back in the meantime
		}
		c.members = slices.DeleteFunc(c.members, func(m Agent) bool { return unneeded[m.ID] })
		return nil
	})
}

func (c *table) mayForget(m *Agent) bool {
	if m.wasHereLately() {
		return false
	}
	if !m.IsSession() {
		// A person whose name is now kept for a tool's sessions could not join again.
		return !c.isSessionName(m.Name)
	}
	return !m.Live && !m.Paused && (!m.hasRole() || c.lastHolder(m.Name) != m)
}

func (m *Agent) wasHereLately() bool {
	return time.Since(m.Joined) < rememberFor || time.Since(m.Seen) < rememberFor
}

// keepsName reports whether a session's name is still kept from other folders and logins.
func (m *Agent) keepsName() bool { return m.Live || m.Expected || m.Paused || m.wasHereLately() }
