package roster

import (
	"slices"
	"time"
)

// rememberFor is how long an ended session's name is reserved for its folder and login, and how long
// the roster remembers an agent on whom nothing depends.
const rememberFor = 30 * 24 * time.Hour

// Forget drops the ended sessions and the people that have long been away, unless they have a
// role, a pause or a stored message.
func (r *Roster) Forget() error {
	v, err := r.Look()
	if err != nil {
		return err
	}
	unneeded := map[string]bool{}
	for _, a := range v.where(v.isForgettable) {
		hasMessages, err := r.config.Store.HasMessages(a.ID)
		if err != nil {
			return err
		}
		unneeded[a.ID] = !hasMessages
	}
	return r.change(func(t *table) error {
		for _, a := range t.where(func(a *Agent) bool { return unneeded[a.ID] }) {
			unneeded[a.ID] = t.isForgettable(a) // it may have come back in the meantime
		}
		t.agents = slices.DeleteFunc(t.agents, func(a Agent) bool { return unneeded[a.ID] })
		return nil
	})
}

func (t *table) isForgettable(a *Agent) bool {
	if a.wasHereLately() {
		return false
	}
	if !a.IsSession() {
		// A person whose name is now kept for a tool's sessions could not join again.
		return !t.isSessionName(a.Name)
	}
	return !a.Live && !a.Paused && (!a.hasRole() || t.lastHolder(a.Name) != a)
}

func (a *Agent) wasHereLately() bool {
	return time.Since(a.Joined) < rememberFor || time.Since(a.Seen) < rememberFor
}

// keepsName reports whether a session's name is still reserved for its folder and login.
func (a *Agent) keepsName() bool { return a.Live || a.Expected || a.Paused || a.wasHereLately() }
