package roster

import (
	"net/http"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/problem"
)

// Rename names a session of this machine, running or ended. Its project's name goes on working as an alias.
func (r *Roster) Rename(from, to string) (api.Renamed, error) {
	name, err := api.ParseName(to)
	if err != nil {
		return api.Renamed{}, err
	}
	v, err := r.LookAfresh()
	if err != nil {
		return api.Renamed{}, err
	}
	session, err := v.Addressed(from)
	if session.ID == "" {
		return api.Renamed{}, err
	}
	return r.RenameSession(v, session, name)
}

// RenameSession is Rename for a session that has been found, and a name that is well formed.
func (r *Roster) RenameSession(v View, session Agent, name string) (api.Renamed, error) {
	switch {
	case !session.IsSession():
		return api.Renamed{}, problem.Refuse(http.StatusBadRequest, "bad_name", "A person chooses a name with --as.", "@%s is a person, not a session", session.Name)
	case "@"+name == api.Everyone, "@"+name == api.Repository:
		return api.Renamed{}, problem.Refuse(http.StatusBadRequest, "bad_name", "Choose another name.", "@%s stands for a group of sessions", name)
	case v.isUsersName(name):
		return api.Renamed{}, problem.Refuse(http.StatusConflict, "name_taken", "Choose another name.", "@%s is the name of a person", name)
	}
	err := r.change(func(now *table) error {
		a := now.ByID(session.ID)
		if a == nil {
			return v.RefuseEnded(session)
		}
		return now.rename(a, name)
	})
	now := r.ByID(session.ID)
	return api.Renamed{From: session.Name, To: name, Paused: now != nil && now.Paused}, err
}

func (t *table) rename(a *Agent, name string) error {
	retiresRole := !a.Live && name == a.projectName() // a newer session may have that name by now
	if other := t.otherHolder(a, name); other != nil && !retiresRole {
		return problem.Refuse(http.StatusConflict, "name_taken", "Choose another name, or rename that one first.", "@%s is the name of %s", name, other.describe())
	}
	// Ended sessions drop the old role too. Otherwise the next session in this folder would inherit it.
	for _, earlier := range t.where(func(other *Agent) bool { return other != a && other.Name == a.Name && a.succeeds(other) }) {
		earlier.dropRole()
	}
	a.Paused = a.Paused || t.endedPaused(name) // inheritPauses would miss a session that has ended
	a.takeRole(name)
	return nil
}
