package roster

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
)

// Addressed returns who is meant by an address as it was typed. See Named.
func (v View) Addressed(typed string) (Agent, error) {
	name, err := api.ParseAddress(typed)
	if err == nil {
		return v.Named(name)
	}
	// A tool may allow names that the relay does not, such as "Fix the build".
	given := v.where(func(m *Agent) bool { return m.Live && m.Given != "" && strings.EqualFold(m.Given, typed) })
	if len(given) == 0 {
		return Agent{}, err
	}
	return onlyOne(typed, given)
}

// Split returns the addresses in a list. A name that was given in a tool may hold a comma.
func (v View) Split(list string) []string {
	if _, err := v.Addressed(list); err == nil {
		return []string{list}
	}
	return api.SplitAddresses(list)
}

// Named returns the person or running session that has a name now. If the name's last holder
// has ended, it returns that session along with the error.
func (v View) Named(name string) (Agent, error) {
	if m := v.holder(name); m != nil {
		return *m, nil
	}
	if given := v.where(func(m *Agent) bool { return m.Live && v.leadsTo(m, name) }); len(given) > 0 && !v.isUsersName(name) {
		return onlyOne(name, given)
	}
	if m := v.lastEnded(func(m *Agent) bool { return v.leadsTo(m, name) }); m != nil {
		return *m, v.HasEnded(*m)
	}
	return Agent{}, v.unknown(name)
}

func onlyOne(name string, sessions []*Agent) (Agent, error) {
	if len(sessions) == 1 {
		return *sessions[0], nil
	}
	return Agent{}, problem.Refuse(http.StatusConflict, "ambiguous_name", chooseFrom(sessions), "%d sessions are called %.80q", len(sessions), name)
}

func chooseFrom(sessions []*Agent) string {
	var choices []string
	for _, m := range sessions {
		choices = append(choices, m.Name+" in "+m.Place())
	}
	return fmt.Sprintf("Choose from: %.400s.", strings.Join(choices, ", "))
}

func (v View) unknown(name string) error {
	_, link, isLinked := strings.Cut(name, "@")
	var known []string
	for _, m := range v.where(func(m *Agent) bool { return m.Live && !m.IsAway() && (!isLinked || m.Link() == link) }) {
		if m.Link() == "" || v.MayName != nil && v.MayName(m.Link()) {
			known = append(known, m.Name)
		}
	}
	slices.Sort(known)
	hint := "See `relay agents`."
	if isLinked {
		hint = "`relay links` shows the linked machines, and who is there."
	}
	if len(known) > 0 {
		hint = fmt.Sprintf("Choose from: %.400s.", strings.Join(known, ", "))
	}
	if name == api.Everyone {
		hint += " Only `relay send @all TEXT` reaches every session."
	}
	for _, t := range v.tools {
		info := t.Info()
		if !isLinked && v.IsConnected(info.ID) && strings.HasPrefix(name, info.ID+"-") {
			hint += " " + info.Joins
		}
	}
	return problem.Refuse(http.StatusNotFound, "unknown_name", hint, "nobody is called @%s", name)
}

// WithID returns an agent that still runs. If it has ended, it is returned along with the error.
func (v View) WithID(id, name string) (Agent, error) {
	m := v.ByID(id)
	if m == nil {
		return Agent{}, v.unknown(name)
	}
	if !m.Live {
		return *m, v.HasEnded(*m)
	}
	return *m, nil
}

// HasEnded is the refusal of a message to a session that has ended.
func (v View) HasEnded(m Agent) *problem.Error {
	hint := "Resume it, keep the message for then with --later, or choose another from `relay agents`."
	if t := v.tools.ByID(m.Kind); t != nil && t.Info().Polls {
		// Its window may be open, with the plugin knowing of no conversation yet.
		hint = "If its window is open, type a prompt there. " + t.Info().Joins + " Or choose another from `relay agents`."
	}
	if neighbours := v.sessionsWhere(func(folder string) bool { return folder == m.Folder }); len(neighbours) > 0 {
		var names []string
		for _, neighbour := range neighbours {
			names = append(names, "@"+neighbour.Name)
		}
		if m.hasRole() {
			hint = fmt.Sprintf("`relay rename NAME %s` gives one the role. %s", m.Name, hint)
		}
		hint = fmt.Sprintf("Its folder now has %.200s. %s", strings.Join(names, ", "), hint)
	}
	return problem.Refuse(http.StatusGone, "session_ended", hint, "the session @%s has ended", m.Name)
}

// aliases returns the other names that lead to a live member.
func (v View) aliases(m *Agent) (names []string) {
	if given := api.AliasOf(m.Given); given != "" && !m.owns(given) {
		if found, err := v.Named(given); err == nil && found.ID == m.ID {
			names = append(names, given)
		}
	}
	if m.Derived != "" {
		names = append(names, m.Derived)
	}
	return names
}

// describe tells a member from others of the same name.
func (m *Agent) describe() string {
	switch {
	case !m.IsSession():
		return "a person"
	case m.Login == "":
		return "a session in " + m.Place()
	}
	return fmt.Sprintf("a session in %s, of the login %s", m.Place(), m.Login)
}

// Names returns every name that is or was someone's.
func (v View) Names() map[string]bool {
	all := map[string]bool{}
	for i := range v.members {
		m := &v.members[i]
		all[m.Name] = true
		all[m.Derived] = true
		all[api.AliasOf(m.Given)] = true
	}
	return all
}

// Called returns the ids of the agents, running or not, whose main name is this one.
func (v View) Called(name string) (ids []string) {
	for _, m := range v.where(func(m *Agent) bool { return m.Name == name }) {
		ids = append(ids, m.ID)
	}
	return ids
}

// NameOf returns the name that a party has now, which is the one to answer.
func (v View) NameOf(party store.Identity) string {
	if m := v.ByID(party.ID); m != nil {
		return m.Name
	}
	return party.Name
}

// Moved says that a name leads to another place than it did, or returns "". That happens only
// when the person gives the name again, or takes the session elsewhere.
func (v View) Moved(m Agent, name string) string {
	before := v.lastEnded(func(other *Agent) bool { return v.leadsTo(other, name) && other.Folder != "" })
	if before == nil || before.samePlace(&m) {
		before = &Agent{Agent: m.Agent}
	}
	if !m.Live || before.samePlace(&m) && m.Place() == m.Folder {
		return ""
	}
	return fmt.Sprintf("@%s is now %s. Before, it was %s.", cmp.Or(name, m.Name), m.describe(), before.describe())
}
