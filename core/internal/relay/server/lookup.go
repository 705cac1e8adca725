package server

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/internal/relay/frame"
	"agentrelay.invalid/relay/core/internal/tools"
)

// addressed returns who is meant by a name as it was typed, which may be an ended session if
// orEnded is set.
func (v snapshot) addressed(typed string, orEnded bool) (member, error) {
	name, err := checkAddress(typed)
	if err != nil {
		// A tool may allow names that the relay does not, such as "Fix the build".
		given := v.members.where(func(m *member) bool { return m.live && m.Given != "" && strings.EqualFold(m.Given, typed) })
		if len(given) == 0 {
			return member{}, err
		}
		return onlyOne(typed, given)
	}
	m, err := v.named(name)
	if orEnded && m.ID != "" {
		return m, nil
	}
	return m, err
}

func checkAddress(typed string) (string, error) {
	return checkName(strings.TrimSuffix(typed, frame.DirectSuffix), "@")
}

// named returns the person or running session that has a name now. If the name's last holder
// has ended, it returns that session along with the error.
func (v snapshot) named(name string) (member, error) {
	if m := v.holder(name); m != nil {
		return *m, nil
	}
	if given := v.members.where(func(m *member) bool { return m.live && m.wasGiven(name) }); len(given) > 0 {
		return onlyOne(name, given)
	}
	if m := v.members.lastEnded(func(m *member) bool { return m.answersTo(name) }); m != nil {
		return *m, v.hasEnded(*m)
	}
	return member{}, v.unknown(name)
}

func onlyOne(name string, sessions []*member) (member, error) {
	if len(sessions) == 1 {
		return *sessions[0], nil
	}
	var choices []string
	for _, m := range sessions {
		choices = append(choices, m.Name+" in "+m.folder)
	}
	return member{}, refuse(http.StatusConflict, "ambiguous_name", fmt.Sprintf("Choose from: %.400s.", strings.Join(choices, ", ")),
		"%d sessions are called %.80q", len(sessions), name)
}

func (v snapshot) unknown(name string) error {
	var known []string
	for _, m := range v.members.where(func(m *member) bool { return m.live && !m.isAway() }) {
		known = append(known, m.Name)
	}
	slices.Sort(known)
	hint := "See `relay agents`."
	if len(known) > 0 {
		hint = fmt.Sprintf("Choose from: %.400s.", strings.Join(known, ", "))
	}
	if name == everyone {
		hint += " Only `relay send @all TEXT` reaches every session."
	}
	for _, t := range tools.All {
		info := t.Info()
		if slices.Contains(v.connected, info.ID) && strings.HasPrefix(name, info.ID+"-") {
			hint += " " + info.Joins
		}
	}
	return refuse(http.StatusNotFound, "unknown_name", hint, "nobody is called @%s", name)
}

// withID returns an agent that still runs. If it has ended, it is returned along with the error.
func (v snapshot) withID(id, name string) (member, error) {
	m := v.byID(id)
	if m == nil {
		return member{}, v.unknown(name)
	}
	if !m.live {
		return *m, v.hasEnded(*m)
	}
	return *m, nil
}

func (v snapshot) hasEnded(m member) *refusal {
	hint := "Resume it, keep the message for then with --later, or choose another from `relay agents`."
	if t := tools.ByID(m.Kind); t != nil && t.Info().Polls {
		// Its window may be open, with the plugin knowing of no conversation yet.
		hint = "If its window is open, type a prompt there. " + t.Info().Joins + " Or choose another from `relay agents`."
	}
	return refuse(http.StatusGone, "session_ended", hint, "the session @%s has ended", m.Name)
}

// aliases returns the other names that lead to a live member.
func (v snapshot) aliases(m *member) (names []string) {
	if given := alias(m.Given); given != "" && !m.owns(given) {
		if found, err := v.named(given); err == nil && found.ID == m.ID {
			names = append(names, given)
		}
	}
	if m.Derived != "" {
		names = append(names, m.Derived)
	}
	return names
}

// describe tells a member from others of the same name.
func (m *member) describe() string {
	switch {
	case !m.isSession():
		return "a person"
	case m.Login == "":
		return "a session in " + cmp.Or(m.folder, m.Folder)
	}
	return fmt.Sprintf("a session in %s, of the login %s", cmp.Or(m.folder, m.Folder), m.Login)
}
