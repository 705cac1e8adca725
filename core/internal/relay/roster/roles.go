package roster

import (
	"cmp"
)

// A name from `relay rename` is a role. It stays with its folder and login, and so passes to the
// next session there.

func (m *Member) hasRole() bool { return m.Derived != "" }

func (m *Member) dropRole() {
	m.Name = m.projectName()
	m.Derived = ""
}

func (m *Member) succeeds(earlier *Member) bool {
	return !earlier.Live && earlier.hasRole() && earlier.Kind == m.Kind && earlier.samePlace(m)
}

// inheritRole gives a session a role of its place that nobody has now. Of several, it takes that
// of the session which had its number.
func (c *table) inheritRole(m *Member) {
	isVacant := func(earlier *Member) bool {
		if !m.succeeds(earlier) || c.rival(m, earlier.Name) != nil {
			return false
		}
		return c.lastEnded(func(other *Member) bool { return other.Name == earlier.Name }) == earlier
	}
	earlier := cmp.Or(
		c.lastEnded(func(other *Member) bool { return other.Derived == m.Name && isVacant(other) }),
		c.lastEnded(isVacant),
	)
	if earlier != nil {
		m.Derived = m.Name
		m.Name = earlier.Name
	}
}

// passOnKept gives each role's new holder what was kept for the role with --later.
func (r *Roster) passOnKept(c *table) {
	for _, earlier := range c.where(func(m *Member) bool { return m.Expected && !m.Live && m.hasRole() }) {
		heir := c.holder(earlier.Name)
		if heir == nil || !heir.succeeds(earlier) {
			continue
		}
		if err := r.shared.Store.PassOnKept(earlier.ID, heir.Party); err != nil {
			r.shared.Log.Error("passing on a role's messages", "error", err) // the next change tries again
		}
	}
}
