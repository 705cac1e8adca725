package server

import (
	"cmp"
	"net/http"

	"agentrelay.invalid/relay/core/internal/relay/wire"
)

func init() { register("POST /rename", (*server).rename, "from", "to") }

// rename names a session, running or ended. Its project's name goes on working as an alias.
func (s *server) rename(c call) (any, error) {
	_, askerErr := s.asker(c)
	name, nameErr := checkName(c.query.Get("to"), "@")
	v, lookErr := s.lookAfresh()
	if err := cmp.Or(askerErr, nameErr, lookErr); err != nil {
		return nil, err
	}
	session, err := v.addressed(c.query.Get("from"), true)
	switch {
	case err != nil:
		return nil, err
	case !session.isSession():
		return nil, refuse(http.StatusBadRequest, "bad_name", "A person chooses a name with --as.", "@%s is a person, not a session", session.Name)
	case name == everyone:
		return nil, refuse(http.StatusBadRequest, "bad_name", "Choose another name.", "@%s stands for every session", name)
	}
	err = s.roster.change(func(now *census) error {
		m := now.byID(session.ID)
		if m == nil {
			return v.hasEnded(session)
		}
		return now.rename(m, name)
	})
	return wire.Renamed{From: session.Name, To: name}, err
}

func (c *census) rename(m *member, name string) error {
	if other := c.rival(m, name); other != nil {
		return refuse(http.StatusConflict, "name_taken", "Choose another name, or rename that one first.", "@%s is the name of %s", name, other.describe())
	}
	m.Derived = m.projectName()
	m.Name = name
	if m.Derived == name {
		m.Derived = ""
	}
	return nil
}
