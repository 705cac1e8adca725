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
	"agentrelay.invalid/relay/core/tools/tool"
)

// A mistyped --as makes a person too, so people are listed only for a while after they were seen.
const (
	personListed  = 7 * 24 * time.Hour
	visitorListed = 10 * time.Minute

	seenPrecision = time.Minute // spares a write on every request
)

// Person returns the person who goes by a name, with no ID if they have not joined. One who chose
// the name is kept out of those that sessions have, had or may be given. A user name, or a person
// who joined before a tool was known, may look like one all the same.
func (v View) Person(typed string, chosen bool) (Agent, error) {
	name, err := api.ParseName(typed)
	if err != nil {
		return Agent{}, err
	}
	if m := v.holder(name); m != nil && !m.IsSession() {
		return *m, nil
	}
	isSessions := v.holder(name) != nil
	if chosen {
		isSessions = v.isSessionName(name) || v.find(func(m *Agent) bool { return m.owns(name) || m.Live && m.wasGiven(name) }) != nil
	}
	if isSessions {
		return Agent{}, keptForSessions(name)
	}
	return Agent{Agent: store.Agent{Identity: store.Identity{Name: name}, Kind: api.Person}}, nil
}

// isUsersName reports whether a name is the one that the person goes by, even before they have joined.
func (v View) isUsersName(name string) bool {
	return name == api.Slug(v.setup.host.UserName())
}

func keptForSessions(name string) error {
	return problem.Refuse(http.StatusForbidden, "bad_name", "Choose another name with --as.", "names like %q are kept for sessions", name)
}

// isSessionName reports whether a name has the form TOOL-PROJECT, which is reserved for sessions.
func (c *table) isSessionName(name string) bool {
	return slices.ContainsFunc(c.tools, func(t tool.Tool) bool { return strings.HasPrefix(name, t.Info().ID+"-") })
}

// Visit notes that a person is here. They join by using a name.
func (r *Roster) Visit(who Agent) (Agent, error) {
	if time.Since(who.Seen) < seenPrecision {
		return who, nil
	}
	err := r.change(func(c *table) error {
		m := c.holder(who.Name)
		if m == nil {
			agent := store.Agent{Identity: store.Identity{ID: store.NewID(), Name: who.Name}, Kind: api.Person, Joined: time.Now(), Visitor: true}
			c.members = append(c.members, Agent{Agent: agent, Presence: Presence{Live: true}})
			m = &c.members[len(c.members)-1]
		}
		if m.IsSession() {
			return keptForSessions(who.Name)
		}
		m.Seen = time.Now()
		who = *m
		return nil
	})
	return who, err
}

// IsAway reports whether a person has not been seen for so long that they are no longer listed.
func (m *Agent) IsAway() bool {
	if m.IsSession() {
		return false
	}
	if m.Visitor {
		return time.Since(m.Seen) > visitorListed
	}
	return time.Since(m.Seen) > personListed
}

// IsPerson reports whether an id is that of a person.
func (c *table) IsPerson(id string) bool {
	m := c.ByID(id)
	return m != nil && !m.IsSession()
}

// MayBePerson reports whether an id is that of a person, or of one by another machine's word.
func (c *table) MayBePerson(id string) bool {
	m := c.ByID(id)
	return m != nil && (!m.IsSession() || m.Claims == api.Person)
}

// Audience returns who is told when a person is needed: those who are listed, and the user, who
// joins now if need be.
func (r *Roster) Audience() (audience []store.Recipient, err error) {
	user := cmp.Or(api.Slug(r.config.Host.UserName()), "user")
	if r.current.Load().holder(user) == nil {
		if _, err := r.Visit(Agent{Agent: store.Agent{Identity: store.Identity{Name: user}}}); err != nil {
			return nil, err
		}
	}
	for _, m := range r.current.Load().where(func(m *Agent) bool { return !m.IsSession() && (!m.IsAway() || m.Name == user) }) {
		audience = append(audience, m.AsRecipient())
	}
	return audience, nil
}
