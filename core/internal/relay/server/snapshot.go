package server

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/probe/spell"
	"agentrelay.invalid/relay/core/internal/relay/daemon"
	"agentrelay.invalid/relay/core/internal/relay/peer"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools"
)

// snapshot is the setup and the roster at one moment. Each request takes a new one, so the relay
// watches no file and an idle one does nothing.
type snapshot struct {
	speller   spell.Speller
	env       func(toolID string) tool.Env
	connected []string // the tools' ids
	members   []member
	hidden    []peer.Process // see tool.Session
}

func (s *server) look() (v snapshot, err error) {
	stored, err := daemon.Record(s.folder)
	if err != nil {
		return snapshot{}, err
	}
	v.speller = spell.Speller{Socket: s.socket}
	if host.IsProgram(stored.Choices.Probe) {
		v.speller.Probe = stored.Choices.Probe
	}
	v.env = func(id string) tool.Env { return tool.EnvOf(s.host, s.folder, stored, id) }
	v.connected = stored.Choices.Tools
	v.members, v.hidden, err = s.roster.refresh(v.connected, func(id string, finder tool.Finder) []tool.Session {
		return finder.Sessions(v.env(id))
	})
	return v, err
}

// hints spells commands for a session. With the probe gone, every tool is handed curl.
func (v snapshot) hints(session member) spell.Hints {
	if hinter, ok := tools.ByID(session.Kind).(tool.Hinter); ok && v.speller.Probe != "" {
		return hinter.Hints(v.env(session.Kind), v.speller)
	}
	return v.speller
}

// howSessionsJoin has a sentence for each connected tool.
func (v snapshot) howSessionsJoin() string {
	var sentences []string
	for _, t := range tools.All {
		if info := t.Info(); slices.Contains(v.connected, info.ID) {
			sentences = append(sentences, info.Joins)
		}
	}
	return strings.Join(sentences, " ")
}

func (v snapshot) hostedBy(process peer.Process) (hosted []member) {
	for _, m := range v.members {
		if m.live && m.Process == process {
			hosted = append(hosted, m)
		}
	}
	return hosted
}

// named returns the person or running session that has a name now.
func (v snapshot) named(name string) (member, error) {
	var known []string
	ended := false
	for _, m := range v.members {
		if m.live && m.Name == name {
			return m, nil
		}
		if ended = ended || m.Name == name; m.live {
			known = append(known, m.Name)
		}
	}
	if ended {
		return member{}, hasEnded(name)
	}
	hint := v.howSessionsJoin()
	if !isSessionName(name) {
		hint = fmt.Sprintf("A person joins with `relay message inbox check --as %s`.", name)
	}
	if slices.Sort(known); len(known) > 0 {
		hint = fmt.Sprintf("Choose from: %.400s. %s", strings.Join(known, ", "), hint)
	}
	return member{}, refuse(http.StatusNotFound, "unknown_name", hint, "nobody is called @%s", name)
}

// withID returns an agent that still runs.
func (v snapshot) withID(id, name string) (member, error) {
	if at := slices.IndexFunc(v.members, func(m member) bool { return m.ID == id && m.live }); at >= 0 {
		return v.members[at], nil
	}
	return member{}, hasEnded(name)
}

func hasEnded(name string) error {
	return refuse(http.StatusGone, "session_ended", "Resume it, or choose another from `relay agents`.", "the session @%s has ended", name)
}

// obstacle returns what keeps messages from a member, and a sentence or two that say so.
func (s *server) obstacle(m member) (found tool.Obstacle, notice string) {
	if m.inbox == nil {
		return found, ""
	}
	switch found = m.inbox.Obstacle(s.host); {
	case found.Refuses:
		notice = fmt.Sprintf("@%s refuses messages: %s. %s", m.Name, found.Cause, found.Fix)
	case found.Cause != "":
		notice = fmt.Sprintf("@%s holds messages until they are approved in that session: %s. %s", m.Name, found.Cause, found.Fix)
	}
	return found, notice
}
