package roster

import (
	"agentrelay.invalid/relay/core/internal/relay/address"
	"agentrelay.invalid/relay/core/internal/relay/refusal"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

// SetPaused pauses or resumes the session at an address, or with @all every one that runs.
// Resuming also ends the hold that follows an interrupted turn.
func (r *Roster) SetPaused(typed string, paused bool) (wire.Sessions, error) {
	v, err := r.LookAfresh()
	if err != nil {
		return wire.Sessions{}, err
	}
	chosen := func(m *Member) bool { return m.IsSession() && m.Link() == "" && (m.Live || m.Paused) }
	if name, _ := address.Parse(typed); name != address.Everyone {
		session, err := v.Addressed(typed)
		if session.ID == "" || err != nil && !session.Paused {
			return wire.Sessions{}, err
		}
		if !session.IsSession() || session.Link() != "" {
			return wire.Sessions{}, refusal.New(refusal.Invalid, "bad_name", "`relay agents` lists the sessions.", "@%s is no session of this machine", session.Name)
		}
		chosen = func(m *Member) bool { return m.ID == session.ID }
	}
	changed := wire.Sessions{Sessions: []string{}}
	err = r.change(func(c *table) error {
		for _, m := range c.members.where(chosen) {
			if paused && m.Live || !paused && (m.Paused || m.IsInterrupted()) {
				changed.Sessions = append(changed.Sessions, m.Name)
			}
			m.Paused = paused
			m.Resumed = !paused && m.LastTurn.Interrupted
		}
		return nil
	})
	return changed, err
}

// IsInterrupted reports whether the person stopped the session's latest turn, and has neither
// typed there nor resumed it since.
func (m *Member) IsInterrupted() bool { return m.LastTurn.Interrupted && !m.Resumed }

// Holds reports whether the person keeps a sender's messages from a session for now.
func (c *table) Holds(session Member, sender string) bool {
	return session.Paused || session.IsInterrupted() && !c.IsPerson(sender)
}

// IsPerson reports whether an id is that of a person.
func (c *table) IsPerson(id string) bool {
	m := c.ByID(id)
	return m != nil && !m.IsSession()
}

// People returns those who are listed.
func (c *table) People() []*Member {
	return c.members.where(func(m *Member) bool { return !m.IsSession() && !m.IsAway() })
}
