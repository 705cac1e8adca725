package roster

import (
	"slices"

	"agentrelay.invalid/relay/core/internal/checkout"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/relay/address"
	"agentrelay.invalid/relay/core/internal/relay/refusal"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

// SetPaused pauses or resumes the sessions in a list of addresses, or none if an address is bad.
// Resuming also ends the hold that follows an interrupted turn. @repo is the folder's repository.
func (r *Roster) SetPaused(list, folder string, paused bool) (wire.Sessions, error) {
	v, err := r.LookAfresh()
	if err != nil {
		return wire.Sessions{}, err
	}
	chosen := map[string]bool{}
	for _, typed := range v.Split(list) {
		sessions, err := v.pausable(typed, folder)
		if err != nil {
			return wire.Sessions{}, err
		}
		for _, m := range sessions {
			chosen[m.ID] = true
		}
	}
	changed := wire.Sessions{Sessions: []string{}}
	err = r.change(func(c *table) error {
		for _, m := range c.where(func(m *Member) bool { return chosen[m.ID] }) {
			if paused && m.Live || !paused && (m.Paused || m.IsInterrupted()) {
				changed.Sessions = record.Union(changed.Sessions, m.Name)
			}
			m.Paused = paused
			m.Resumed = !paused && m.LastTurn.Interrupted
		}
		if !paused {
			for _, m := range c.where(func(m *Member) bool { return chosen[m.ID] }) {
				c.resumeEarlierHolders(m)
			}
		}
		return nil
	})
	return changed, err
}

// A pause goes with the names that a session is paused by: its main name, and the one that it was
// given in its tool. Otherwise a restart would lift it.

// passOnPauses pauses each running session that has a name whose last holder ended paused.
func (c *table) passOnPauses() {
	var names []string
	for _, earlier := range c.where(func(m *Member) bool { return m.Paused && !m.Live }) {
		names = record.Union(names, earlier.pauseNames()...)
	}
	for _, name := range names {
		for _, m := range c.where(func(m *Member) bool { return m.runsHere() && !m.Paused && m.isPausedBy(name) }) {
			m.Paused = c.endedPaused(name)
		}
	}
}

// endedPaused reports whether the last session that ended with a name was paused.
func (c *table) endedPaused(name string) bool {
	last := c.lastEnded(func(m *Member) bool { return m.isPausedBy(name) })
	return last != nil && last.Paused
}

// resumeEarlierHolders keeps the ended sessions that had a member's names from pausing it again.
func (c *table) resumeEarlierHolders(m *Member) {
	for _, earlier := range c.where(func(other *Member) bool { return other.Paused && !other.Live }) {
		earlier.Paused = !slices.ContainsFunc(earlier.pauseNames(), m.isPausedBy)
	}
}

func (m *Member) pauseNames() []string {
	return record.Without([]string{m.Name, address.Alias(m.Given)}, "")
}

// pausable returns the sessions at an address that run, or that ended while they were paused.
func (v View) pausable(typed, folder string) ([]*Member, error) {
	isPausable := func(m *Member) bool { return m.IsSession() && m.Link() == "" && (m.Live || m.Paused) }
	if name, _ := address.Parse(typed); name == address.Everyone {
		return v.where(isPausable), nil
	}
	if v.IsRepository(typed) {
		return v.where(func(m *Member) bool { return isPausable(m) && checkout.SameRepository(folder, m.Place()) }), nil
	}
	session, err := v.Addressed(typed)
	switch {
	case err != nil && !session.Paused:
		return nil, err
	case !isPausable(&session):
		return nil, refusal.New(refusal.Invalid, "bad_name", "`relay agents` lists the sessions.", "@%s is no session of this machine", session.Name)
	}
	return []*Member{&session}, nil
}

// IsInterrupted reports whether the person stopped the session's latest turn, and has neither
// typed there nor resumed it since.
func (m *Member) IsInterrupted() bool { return m.LastTurn.Interrupted && !m.Resumed }

// Holds reports whether the person keeps a sender's messages from a session for now.
func (c *table) Holds(session Member, sender string) bool {
	return session.Paused || session.IsInterrupted() && !c.IsPerson(sender)
}

func (m *Member) isPausedBy(name string) bool { return m.Name == name || m.wasGiven(name) }
