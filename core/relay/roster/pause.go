package roster

import (
	"net/http"
	"slices"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/problem"
)

// SetPaused pauses or resumes the sessions in a list of addresses, or none if an address is bad.
// Resuming also ends the hold that follows an interrupted turn. @repo is the folder's repository.
func (r *Roster) SetPaused(list, folder string, paused bool) (api.SessionNames, error) {
	v, err := r.LookAfresh()
	if err != nil {
		return api.SessionNames{}, err
	}
	chosen, err := v.chooseToPause(list, folder)
	if err != nil {
		return api.SessionNames{}, err
	}
	return r.SetPausedByID(chosen, paused)
}

// SetPausedByID is SetPaused for some of the sessions that Pausable returns.
func (r *Roster) SetPausedByID(chosen map[string]bool, paused bool) (api.SessionNames, error) {
	changed := api.SessionNames{Sessions: []string{}}
	err := r.change(func(t *table) error {
		for _, a := range t.where(func(a *Agent) bool { return chosen[a.ID] }) {
			if paused && a.Live || !paused && (a.Paused || a.IsInterrupted()) {
				changed.Sessions = record.Union(changed.Sessions, a.Name)
			}
			a.Paused = paused
			a.Resumed = !paused && a.LastTurn.Interrupted
		}
		if !paused {
			for _, a := range t.where(func(a *Agent) bool { return chosen[a.ID] }) {
				t.resumeEarlierHolders(a)
			}
		}
		return nil
	})
	return changed, err
}

// inheritPauses pauses each running session that has a name whose last holder ended paused. A pause
// belongs to a session's main name and to the name that it was given in its tool, because otherwise
// restarting the session would lift the pause.
func (t *table) inheritPauses() {
	var names []string
	for _, earlier := range t.where(func(a *Agent) bool { return a.Paused && !a.Live }) {
		names = record.Union(names, earlier.pauseNames()...)
	}
	for _, name := range names {
		for _, a := range t.where(func(a *Agent) bool { return a.runsHere() && !a.Paused && a.isPausedBy(name) }) {
			a.Paused = t.endedPaused(name)
		}
	}
}

// endedPaused reports whether the last session that ended with a name was paused.
func (t *table) endedPaused(name string) bool {
	last := t.lastEnded(func(a *Agent) bool { return a.isPausedBy(name) })
	return last != nil && last.Paused
}

// resumeEarlierHolders keeps the ended sessions that had an agent's names from pausing it again.
func (t *table) resumeEarlierHolders(a *Agent) {
	for _, earlier := range t.where(func(other *Agent) bool { return other.Paused && !other.Live }) {
		earlier.Paused = !slices.ContainsFunc(earlier.pauseNames(), a.isPausedBy)
	}
}

func (a *Agent) pauseNames() []string {
	return record.Without([]string{a.Name, api.AliasOf(a.Given)}, "")
}

// Pausable returns the sessions of this machine that run, or that ended while they were paused.
func (v View) Pausable() []*Agent { return v.where(isPausable) }

func isPausable(a *Agent) bool { return a.IsSession() && a.Link() == "" && (a.Live || a.Paused) }

// chooseToPause returns the ids of the pausable sessions in a list of addresses.
func (v View) chooseToPause(list, folder string) (map[string]bool, error) {
	addresses := v.SplitAddresses(list)
	for i, typed := range addresses {
		if name, _ := api.ParseAddress(typed); "@"+name == api.Everyone { // here the @ is optional
			addresses[i] = api.Everyone
		}
	}
	groups := v.groups(folder, isPausable)
	groups.AllowAll = true
	targets, _ := groups.Expand(addresses)
	chosen := map[string]bool{}
	for _, target := range targets {
		if target.ID != "" {
			chosen[target.ID] = true
			continue
		}
		session, err := v.Addressed(target.Address)
		switch {
		case err != nil && !session.Paused:
			return nil, err
		case !isPausable(&session):
			return nil, problem.Refuse(http.StatusBadRequest, "bad_name", "`relay agents` lists the sessions.", "@%s is no session of this machine", session.Name)
		}
		chosen[session.ID] = true
	}
	return chosen, nil
}

// IsInterrupted reports whether the person stopped the session's latest turn, and has neither
// typed there nor resumed it since.
func (a *Agent) IsInterrupted() bool { return a.LastTurn.Interrupted && !a.Resumed }

// IsHolding reports whether a pause, or an interrupted turn, keeps a sender's messages from a session for
// now.
func (t *table) IsHolding(session Agent, sender string) bool {
	return session.Paused || session.IsInterrupted() && !t.IsPerson(sender)
}

func (a *Agent) isPausedBy(name string) bool { return a.Name == name || a.wasGiven(name) }
