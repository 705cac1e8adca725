package roster

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools/tool"
)

// View is the setup and the roster at one moment. The relay looks only when it is asked or has
// something to deliver, so it watches no file and an idle one does nothing.
type View struct {
	*table
	setup     *setup
	speller   grant.Speller
	obstacles *sync.Map // by agent id; see Obstacle

	// MayListLink filters the names that a refusal suggests to its sender: it reports whether the
	// sender may see the agents on a link. If it is nil, no linked agent is suggested.
	MayListLink func(link string) bool
}

// Look scans for sessions and returns a view of the result. It reuses a scan from the last second,
// except for the tools whose ids are given.
func (r *Roster) Look(afresh ...string) (View, error) {
	stored, err := r.currentSetup()
	if err != nil {
		return View{}, err
	}
	v := View{setup: stored, speller: grant.Speller{Socket: r.config.Socket}}
	if host.IsProgram(stored.Choices.Probe) {
		v.speller.Probe = stored.Choices.Probe
	}
	err = r.scanTools(r.Latest(v), afresh)
	return r.Latest(v), err
}

// LookAfresh is Look with a new scan of every tool.
func (r *Roster) LookAfresh() (View, error) { return r.Look(r.config.Tools.IDs()...) }

// rescanTimeout is how long Rescan waits for a scan. It is within a client's own timeout.
const rescanTimeout = 5 * time.Second

// Rescan scans a session's tool again, and returns the session with its current rights. If no scan
// finishes in time, the rights are unknown.
func (r *Roster) Rescan(session Agent) (Agent, error) {
	_, isSearched := r.config.Tools.ByID(session.Kind).(tool.Finder) // otherwise it reports by itself
	for began := time.Now(); time.Since(began) < rescanTimeout; time.Sleep(clockStep) {
		v, err := r.Look(session.Kind)
		if err != nil {
			return session, err
		}
		if isSearched && v.IsConnected(session.Kind) && !r.scannedSince(session.Kind, began) {
			continue
		}
		if now := r.ByID(session.ID); now != nil {
			return *now, nil
		}
		break
	}
	session.Rights = api.UnknownRights
	return session, nil
}

// Latest returns a view's setup with the roster as it is now. It does not scan.
func (r *Roster) Latest(v View) View {
	v.table = r.current.Load()
	v.obstacles = &sync.Map{}
	return v
}

// IsConnected reports whether setup has connected a tool.
func (v View) IsConnected(toolID string) bool { return slices.Contains(v.setup.Choices.Tools, toolID) }

// Speller returns what spells the commands that a session is handed. If the probe has been deleted,
// the commands use curl.
func (v View) Speller(session Agent) grant.Speller {
	if respeller, ok := v.tools.ByID(session.Kind).(tool.Respeller); ok && v.speller.Probe != "" {
		return respeller.Respell(v.setup.env(session.Kind), v.speller)
	}
	return v.speller
}

// CannotBeWoken reports whether an agent is a session that gets messages only with its next prompt
// or tool result. For a session on another machine, it goes by the tool that the machine claims.
func (v View) CannotBeWoken(agent Agent) bool { return v.ToolOf(agent).CannotBeWoken }

// ToolOf describes an agent's tool. It returns the zero value for a person or an unknown tool.
func (v View) ToolOf(agent Agent) tool.Info {
	if t := v.tools.ByID(cmp.Or(agent.ClaimedKind, agent.Kind)); t != nil {
		return t.Info()
	}
	return tool.Info{}
}

// personOutputLimit is how much a person, or a script of theirs, is shown at a time.
var personOutputLimit = tool.Output{Bytes: 50_000}

// OutputLimit returns how much of what a command prints reaches an agent.
func (v View) OutputLimit(agent Agent) tool.Output {
	if t := v.tools.ByID(agent.Kind); t != nil {
		return t.Info().Output
	}
	return personOutputLimit
}
