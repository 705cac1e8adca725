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
	given := v.where(func(a *Agent) bool { return a.Live && a.Given != "" && strings.EqualFold(a.Given, typed) })
	if len(given) == 0 {
		return Agent{}, err
	}
	return onlyOne(typed, given)
}

// SplitAddresses returns the addresses in a list. A name that was given in a tool may hold a comma.
func (v View) SplitAddresses(list string) []string {
	if _, err := v.Addressed(list); err == nil {
		return []string{list}
	}
	return api.SplitAddresses(list)
}

// Named returns the person or running session that has a name now. If the name's last holder
// has ended, it returns that session along with the error.
func (v View) Named(name string) (Agent, error) {
	if a := v.holder(name); a != nil {
		return *a, nil
	}
	if given := v.where(func(a *Agent) bool { return a.Live && v.resolvesTo(a, name) }); len(given) > 0 && !v.isUsersName(name) {
		return onlyOne(name, given)
	}
	if a := v.lastEnded(func(a *Agent) bool { return v.resolvesTo(a, name) }); a != nil {
		return *a, v.RefuseEnded(*a)
	}
	return Agent{}, v.refuseUnknown(name)
}

func onlyOne(name string, sessions []*Agent) (Agent, error) {
	if len(sessions) == 1 {
		return *sessions[0], nil
	}
	return Agent{}, problem.Refuse(http.StatusConflict, "ambiguous_name", chooseFrom(sessions), "%d sessions are called %.80q", len(sessions), name)
}

func chooseFrom(sessions []*Agent) string {
	var choices []string
	for _, a := range sessions {
		choices = append(choices, a.Name+" in "+a.CurrentFolder())
	}
	return fmt.Sprintf("Choose from: %.400s.", strings.Join(choices, ", "))
}

func (v View) refuseUnknown(name string) error {
	_, link, isLinked := strings.Cut(name, "@")
	if slices.Contains(v.crowded, link) {
		return problem.Refuse(http.StatusNotFound, "unknown_name", "Have it write to you first, or narrow the link's --share on "+link+".",
			"%s has more agents than a link lists, and @%s is not among those that it lists", link, name)
	}
	var known []string
	for _, a := range v.where(func(a *Agent) bool { return a.Live && !a.IsAway() && (!isLinked || a.Link() == link) }) {
		if a.Link() == "" || v.MayListLink != nil && v.MayListLink(a.Link()) {
			known = append(known, a.Name)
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
	if "@"+name == api.Everyone {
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

// LiveByID returns an agent that still runs. If it has ended, it is returned along with the error.
func (v View) LiveByID(id, name string) (Agent, error) {
	a := v.ByID(id)
	if a == nil {
		return Agent{}, v.refuseUnknown(name)
	}
	if !a.Live {
		return *a, v.RefuseEnded(*a)
	}
	return *a, nil
}

// RefuseEnded is the refusal of a message to a session that has ended.
func (v View) RefuseEnded(a Agent) *problem.Error {
	hint := "Resume it, keep the message for then with --later, or choose another from `relay agents`."
	if t := v.tools.ByID(a.Kind); t != nil && t.Info().Polls {
		// Its window may be open, with the plugin knowing of no conversation yet.
		hint = "If its window is open, type a prompt there. " + t.Info().Joins + " Or choose another from `relay agents`."
	}
	if neighbours := v.sessionsWhere(func(folder string) bool { return folder == a.Folder }); len(neighbours) > 0 {
		var names []string
		for _, neighbour := range neighbours {
			names = append(names, "@"+neighbour.Name)
		}
		if a.hasRole() {
			hint = fmt.Sprintf("`relay rename NAME %s` gives one the role. %s", a.Name, hint)
		}
		hint = fmt.Sprintf("Its folder now has %.200s. %s", strings.Join(names, ", "), hint)
	}
	return problem.Refuse(http.StatusGone, "session_ended", hint, "the session @%s has ended", a.Name)
}

// aliases returns the other names that lead to a live agent.
func (v View) aliases(a *Agent) (names []string) {
	if given := api.AliasOf(a.Given); given != "" && !a.owns(given) {
		if found, err := v.Named(given); err == nil && found.ID == a.ID {
			names = append(names, given)
		}
	}
	if a.Derived != "" {
		names = append(names, a.Derived)
	}
	return names
}

// describe says what and where an agent is, to distinguish it from others of the same name.
func (a *Agent) describe() string {
	switch {
	case !a.IsSession():
		return "a person"
	case a.Login == "":
		return "a session in " + a.CurrentFolder()
	}
	return fmt.Sprintf("a session in %s, of the login %s", a.CurrentFolder(), a.Login)
}

// KnownNames returns every name that is or was someone's.
func (v View) KnownNames() map[string]bool {
	all := map[string]bool{}
	for i := range v.agents {
		a := &v.agents[i]
		all[a.Name] = true
		all[a.Derived] = true
		all[api.AliasOf(a.Given)] = true
	}
	return all
}

// IDsNamed returns the ids of the agents, running or not, whose main name is this one.
func (v View) IDsNamed(name string) (ids []string) {
	for _, a := range v.where(func(a *Agent) bool { return a.Name == name }) {
		ids = append(ids, a.ID)
	}
	return ids
}

// NameOf returns the name that an identity has now, which is the one to answer.
func (v View) NameOf(identity store.Identity) string {
	if a := v.ByID(identity.ID); a != nil {
		return a.Name
	}
	return identity.Name
}

// MoveWarning returns a sentence that warns that a name now leads to another folder or login than it did,
// or "" if it does not. That happens only when the person gives the name again, or moves the session.
func (v View) MoveWarning(a Agent, name string) string {
	before := v.lastEnded(func(other *Agent) bool { return v.resolvesTo(other, name) && other.Folder != "" })
	if before == nil || before.samePlace(&a) {
		before = &Agent{Agent: a.Agent}
	}
	if !a.Live || before.samePlace(&a) && a.CurrentFolder() == a.Folder {
		return ""
	}
	return fmt.Sprintf("@%s is now %s. Before, it was %s.", cmp.Or(name, a.Name), a.describe(), before.describe())
}
