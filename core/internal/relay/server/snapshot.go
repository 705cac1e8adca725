package server

import (
	"sync"

	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools"
)

// snapshot is the setup and the roster at one moment. The relay looks only when it is asked or
// has something to deliver, so it watches no file and an idle one does nothing.
type snapshot struct {
	*census
	speller    spell.Speller
	env        func(toolID string) tool.Env
	connected  []string  // the tools' ids
	obstructed *sync.Map // see isObstructed
}

// look returns a snapshot whose sessions were found within the last second.
func (s *server) look() (snapshot, error) { return s.lookAt() }

// lookAfresh returns a snapshot whose sessions were found after the call began.
func (s *server) lookAfresh() (snapshot, error) {
	var ids []string
	for _, t := range tools.All {
		ids = append(ids, t.Info().ID)
	}
	return s.lookAt(ids...)
}

// lookAt is lookAfresh for some tools, and look for the others.
func (s *server) lookAt(toolIDs ...string) (v snapshot, err error) {
	stored, err := s.currentSetup()
	if err != nil {
		return snapshot{}, err
	}
	v.speller = spell.Speller{Socket: s.socket}
	if host.IsProgram(stored.Choices.Probe) {
		v.speller.Probe = stored.Choices.Probe
	}
	v.env = func(id string) tool.Env { return tool.EnvOf(s.host, s.folder, stored.Record, id) }
	v.connected = stored.Choices.Tools
	err = s.scanTools(v.latest(s.roster), stored.recordFolders, toolIDs)
	return v.latest(s.roster), err
}

// latest returns the same setup with the roster as it is now. It looks for no session.
func (v snapshot) latest(r *roster) snapshot {
	v.census = r.current.Load()
	v.obstructed = &sync.Map{}
	return v
}

// hints spells commands for a session. With the probe gone, every tool is handed curl.
func (v snapshot) hints(session member) spell.Hints {
	if hinter, ok := tools.ByID(session.Kind).(tool.Hinter); ok && v.speller.Probe != "" {
		return hinter.Hints(v.env(session.Kind), v.speller)
	}
	return v.speller
}
