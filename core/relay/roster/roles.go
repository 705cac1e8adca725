package roster

import (
	"slices"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/record"
)

// A name from `relay rename` is a role. It belongs to a tool in a folder and login. A session gets
// it by a resume, by being given the name in its own tool, or because the place has no other role.

func (m *Agent) hasRole() bool { return m.Derived != "" }

func (m *Agent) dropRole() {
	m.Name = m.projectName()
	m.Derived = ""
}

func (m *Agent) takeRole(name string) {
	m.Derived = m.projectName()
	m.Name = name
	if m.Derived == name {
		m.Derived = ""
	}
}

func (m *Agent) succeeds(earlier *Agent) bool {
	return !earlier.Live && earlier.hasRole() && earlier.Kind == m.Kind && earlier.samePlace(m)
}

// rolesAround returns the roles of a session's tool, folder and login, free or not.
func (c *table) rolesAround(m *Agent) (names []string) {
	isAround := func(other *Agent) bool { return other.hasRole() && other.Kind == m.Kind && other.samePlace(m) }
	for _, holder := range c.where(isAround) {
		names = record.Union(names, holder.Name)
	}
	return slices.DeleteFunc(names, func(name string) bool { return !isAround(c.lastHolder(name)) })
}

// mayTake reports whether a name is a free role of a session's place.
func (c *table) mayTake(m *Agent, name string) bool {
	earlier := c.lastHolder(name)
	return earlier != nil && m.succeeds(earlier) && c.rival(m, name) == nil
}

// assignRoles hands out free roles after a change to the roster. It never chooses between two.
func (c *table) assignRoles(before *table) {
	for _, m := range c.where((*Agent).runsHere) {
		was := before.ByID(m.ID)
		given := api.AliasOf(m.Given)
		isNewlyGiven := was == nil || was.Given != m.Given
		if given != "" && (isNewlyGiven || !m.hasRole()) && c.mayTake(m, given) {
			m.takeRole(given)
		}
		if hasStarted := was == nil || !was.Live; hasStarted && !m.hasRole() {
			if roles := c.rolesAround(m); len(roles) == 1 && c.mayTake(m, roles[0]) && !c.workedBeside(roles[0], m, was) {
				m.takeRole(roles[0])
			}
		}
	}
}

// workedBeside reports whether a session that starts is a colleague of a role's last holder, and so
// not its successor: it last ran at the same time, as this conversation or under its given name.
func (c *table) workedBeside(role string, m, was *Agent) bool {
	if was == nil {
		given := api.AliasOf(m.Given)
		was = c.lastEnded(func(other *Agent) bool { return other.wasGiven(given) && other.Kind == m.Kind && other.samePlace(m) })
	}
	holder := c.lastHolder(role)
	return was != nil && was.Name != role && was.Joined.Before(holder.Seen) && holder.Joined.Before(was.Seen)
}

func (m *Agent) runsHere() bool { return m.Live && m.IsSession() && m.Link() == "" }

// FreeRoles returns the roles that nobody has, in the folders where a session runs.
func (v View) FreeRoles() (free []api.FreeRole) {
	inUse := map[string]bool{}
	for _, m := range v.where((*Agent).runsHere) {
		inUse[m.Folder] = true
	}
	var names []string
	for _, m := range v.where(func(m *Agent) bool { return m.hasRole() && inUse[m.Folder] }) {
		names = record.Union(names, m.Name)
	}
	slices.Sort(names)
	for _, name := range names {
		if last := v.lastHolder(name); !last.Live && last.hasRole() && inUse[last.Folder] && v.rival(last, name) == nil {
			free = append(free, api.FreeRole{Name: name, Kind: last.Kind, Folder: last.Folder, Login: last.Login, Paused: last.Paused})
		}
	}
	return free
}

// passOnKept gives each role's new holder what was kept for the role with --later.
func (r *Roster) passOnKept(c *table) {
	for _, earlier := range c.where(func(m *Agent) bool { return m.Expected && !m.Live && m.hasRole() }) {
		heir := c.holder(earlier.Name)
		if heir == nil || !heir.succeeds(earlier) {
			continue
		}
		if err := r.config.Store.PassOnKept(earlier.ID, heir.Identity); err != nil {
			r.config.Log.Error("passing on a role's messages", "error", err) // the next change tries again
		}
	}
}
