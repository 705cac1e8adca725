package roster

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
)

// A mistyped --as makes a person too, so people are listed only for a while after they were seen.
const (
	personListedFor  = 7 * 24 * time.Hour
	visitorListedFor = 10 * time.Minute

	seenPrecision = time.Minute // spares a write on every request
)

// Person returns the person who goes by a name, with no ID if they have not joined. A name that was
// chosen with --as must not be one that a session has, had or may be given. The user's login name,
// and the name of a person who has already joined, need only be free.
func (v View) Person(typed string, chosen bool) (Agent, error) {
	name, err := api.ParseName(typed)
	if err != nil {
		return Agent{}, err
	}
	if a := v.holder(name); a != nil && !a.IsSession() {
		return *a, nil
	}
	isReserved := v.holder(name) != nil
	if chosen {
		isReserved = v.isSessionName(name) || v.find(func(a *Agent) bool { return a.owns(name) || a.Live && a.wasGiven(name) }) != nil
	}
	if isReserved {
		return Agent{}, refuseSessionName(name)
	}
	return Agent{Agent: store.Agent{Identity: store.Identity{Name: name}, Kind: api.Person}}, nil
}

// isUsersName reports whether a name is the one that the person goes by, even before they have joined.
func (v View) isUsersName(name string) bool {
	return name == api.Slug(v.setup.host.UserName())
}

func refuseSessionName(name string) error {
	return problem.Refuse(http.StatusForbidden, "bad_name", "Choose another name with --as.", "names like %q are kept for sessions", name)
}

// isSessionName reports whether a name has the form TOOL-PROJECT, which is reserved for sessions.
func (t *table) isSessionName(name string) bool {
	return slices.ContainsFunc(t.tools.IDs(), func(id string) bool { return strings.HasPrefix(name, id+"-") })
}

// Visit updates when a person was last seen, and adds them to the roster if their name is new.
func (r *Roster) Visit(who Agent) (Agent, error) {
	if time.Since(who.Seen) < seenPrecision {
		return who, nil
	}
	err := r.change(func(t *table) error {
		a := t.holder(who.Name)
		if a == nil {
			agent := store.Agent{Identity: store.Identity{ID: store.NewID(), Name: who.Name}, Kind: api.Person, Joined: time.Now(), Visitor: true}
			t.agents = append(t.agents, Agent{Agent: agent, Presence: Presence{Live: true}})
			a = &t.agents[len(t.agents)-1]
		}
		if a.IsSession() {
			return refuseSessionName(who.Name)
		}
		a.Seen = time.Now()
		who = *a
		return nil
	})
	return who, err
}

// IsAway reports whether a person has not been seen for so long that they are no longer listed.
func (a *Agent) IsAway() bool {
	if a.IsSession() {
		return false
	}
	if a.Visitor {
		return time.Since(a.Seen) > visitorListedFor
	}
	return time.Since(a.Seen) > personListedFor
}

// IsPerson reports whether an id is that of a person.
func (t *table) IsPerson(id string) bool {
	a := t.ByID(id)
	return a != nil && !a.IsSession()
}

// IsUser reports whether an id is that of the person whose sessions these are, and not of a name chosen with --as.
func (v View) IsUser(id string) bool { return v.IsPerson(id) && v.isUsersName(v.ByID(id).Name) }

// LabelsOf returns the ids of all the other people here if an agent is the user, who chose their names
// with --as. Anyone else has none.
func (v View) LabelsOf(agent Agent) (ids []string) {
	if agent.IsSession() || !v.isUsersName(agent.Name) {
		return nil
	}
	for _, a := range v.where(func(a *Agent) bool { return !a.IsSession() && a.ID != agent.ID }) {
		ids = append(ids, a.ID)
	}
	return ids
}

// MayBePerson reports whether an id is that of a person, or of an agent that another machine says is a person.
func (t *table) MayBePerson(id string) bool {
	a := t.ByID(id)
	return a != nil && (!a.IsSession() || a.ClaimedKind == api.Person)
}

// PeopleToNotify returns who is told when a person is needed: those who are listed, and the user, who
// joins now if need be.
func (r *Roster) PeopleToNotify() (audience []store.Recipient, err error) {
	user := cmp.Or(api.Slug(r.config.Host.UserName()), "user")
	if r.current.Load().holder(user) == nil {
		if _, err := r.Visit(Agent{Agent: store.Agent{Identity: store.Identity{Name: user}}}); err != nil {
			return nil, err
		}
	}
	for _, a := range r.current.Load().where(func(a *Agent) bool { return !a.IsSession() && (!a.IsAway() || a.Name == user) }) {
		audience = append(audience, a.AsRecipient())
	}
	return audience, nil
}
