package roster

import (
	"slices"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/record"
)

// A name from `relay rename` is a role. It belongs to a tool in a folder and login. A session gets
// it by a resume, by being given the name in its own tool, or because the place has no other role.

func (a *Agent) hasRole() bool { return a.Derived != "" }

func (a *Agent) dropRole() {
	a.Name = a.projectName()
	a.Derived = ""
}

func (a *Agent) takeRole(name string) {
	a.Derived = a.projectName()
	a.Name = name
	if a.Derived == name {
		a.Derived = ""
	}
}

// succeeds reports whether a session could inherit the role of an earlier one, which has ended.
func (a *Agent) succeeds(earlier *Agent) bool {
	return !earlier.Live && earlier.hasRole() && earlier.Kind == a.Kind && earlier.samePlace(a)
}

// rolesOfPlace returns the roles of a session's tool, folder and login, free or not.
func (t *table) rolesOfPlace(a *Agent) (names []string) {
	isOfPlace := func(other *Agent) bool { return other.hasRole() && other.Kind == a.Kind && other.samePlace(a) }
	for _, holder := range t.where(isOfPlace) {
		names = record.Union(names, holder.Name)
	}
	return slices.DeleteFunc(names, func(name string) bool { return !isOfPlace(t.lastHolder(name)) })
}

// mayTake reports whether a name is a free role of a session's place.
func (t *table) mayTake(a *Agent, name string) bool {
	earlier := t.lastHolder(name)
	return earlier != nil && a.succeeds(earlier) && t.otherHolder(a, name) == nil
}

// assignRoles hands out free roles after a change to the roster. It never chooses between two.
func (t *table) assignRoles(before *table) {
	for _, a := range t.where((*Agent).runsHere) {
		was := before.ByID(a.ID)
		given := api.AliasOf(a.Given)
		isNewlyGiven := was == nil || was.Given != a.Given
		if given != "" && (isNewlyGiven || !a.hasRole()) && t.mayTake(a, given) {
			a.takeRole(given)
		}
		if hasStarted := was == nil || !was.Live; hasStarted && !a.hasRole() {
			if roles := t.rolesOfPlace(a); len(roles) == 1 && t.mayTake(a, roles[0]) && !t.ranAlongside(roles[0], a, was) {
				a.takeRole(roles[0])
			}
		}
	}
}

// ranAlongside reports whether a starting session last ran at the same time as a role's last holder,
// as this conversation or under the same given name. Such a session is the holder's colleague and not
// its successor, so it does not inherit the role.
func (t *table) ranAlongside(role string, a, was *Agent) bool {
	if was == nil {
		given := api.AliasOf(a.Given)
		was = t.lastEnded(func(other *Agent) bool { return other.wasGiven(given) && other.Kind == a.Kind && other.samePlace(a) })
	}
	holder := t.lastHolder(role)
	return was != nil && was.Name != role && was.Joined.Before(holder.Seen) && holder.Joined.Before(was.Seen)
}

func (a *Agent) runsHere() bool { return a.Live && a.IsSession() && a.Link() == "" }

// FreeRoles returns the roles that nobody has, in the folders where a session runs.
func (v View) FreeRoles() (free []api.FreeRole) {
	inUse := map[string]bool{}
	for _, a := range v.where((*Agent).runsHere) {
		inUse[a.Folder] = true
	}
	var names []string
	for _, a := range v.where(func(a *Agent) bool { return a.hasRole() && inUse[a.Folder] }) {
		names = record.Union(names, a.Name)
	}
	slices.Sort(names)
	for _, name := range names {
		if last := v.lastHolder(name); !last.Live && last.hasRole() && inUse[last.Folder] && v.otherHolder(last, name) == nil {
			free = append(free, api.FreeRole{Name: name, Kind: last.Kind, Folder: last.Folder, Login: last.Login, Paused: last.Paused})
		}
	}
	return free
}

// passOnKept gives each role's new holder what was kept for the role with --later, and all that waited
// if the role is paused. On another machine, the next agent of a name gets what that machine had nobody for.
func (r *Roster) passOnKept(t *table) {
	for _, earlier := range t.where(func(a *Agent) bool { return (a.Expected || a.Paused) && !a.Live && (a.hasRole() || a.Link() != "") }) {
		successor := t.holder(earlier.Name)
		if successor == nil || earlier.Link() == "" && !successor.succeeds(earlier) {
			continue
		}
		if err := r.config.Store.PassOnKept(earlier.ID, successor.Identity, earlier.KeepsMessages()); err != nil {
			r.config.Log.Error("passing on a role's messages", "error", err) // the next change tries again
		}
	}
}

// KeepsMessages reports whether all that an ended session had yet to read waits for its role's next holder.
func (a *Agent) KeepsMessages() bool { return a.Paused && a.hasRole() }

// MarkExpected notes that a message is kept for a session's resume, or for its role's next holder.
func (r *Roster) MarkExpected(id string) error {
	return r.Edit(id, func(a *Agent) { a.Expected = a.IsSession() })
}

// PassOnKept gives a message that has just been kept to a role's next holder, if one runs already.
func (r *Roster) PassOnKept() {
	r.changing.Lock()
	defer r.changing.Unlock()
	r.passOnKept(r.current.Load())
}
