package roster

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/tools/tool"
)

// applyScan takes a finder's list of a tool's sessions. A session that is missing from the list has
// ended, unless mayRun is true of it and its process is still alive.
func (r *Roster) applyScan(kind string, found []tool.Session, mayRun func(*Agent) bool) error {
	return r.change(func(t *table) error {
		var visible []tool.Session
		t.hidden[kind] = nil
		for _, session := range found {
			if session.Hidden {
				t.hidden[kind] = append(t.hidden[kind], session.Process)
			} else {
				visible = append(visible, session)
			}
		}
		for _, a := range t.where(func(a *Agent) bool { return a.Live && a.Kind == kind }) {
			if slices.ContainsFunc(visible, func(session tool.Session) bool { return a.isSameSession(kind, session) }) {
				continue
			}
			if !mayRun(a) || slices.Contains(t.hidden[kind], a.Process) || !a.Process.Alive() || a.HasDied() {
				a.end()
			}
		}
		// Known sessions rejoin first, so that a new session cannot take one of their names.
		var newcomers []tool.Session
		for _, session := range visible {
			if t.rejoin(kind, session) == nil {
				newcomers = append(newcomers, session)
			}
		}
		for _, session := range newcomers {
			t.addSession(kind, session)
		}
		return nil
	})
}

// Report takes a plugin's or a hook's report on one of its sessions. It returns the session's agent,
// or the zero value if the report is of the end of a session that never joined.
func (r *Roster) Report(kind string, session tool.Session) (result Agent, err error) {
	err = r.change(func(t *table) error {
		a := t.find(func(a *Agent) bool { return a.isSameSession(kind, session) })
		if session.Status == api.StatusEnded {
			if a != nil && a.Token == session.Token {
				a.end()
				result = *a
			}
			return nil
		}
		if a == nil { // it may be the successor of a process whose death nobody has noticed
			for _, dead := range t.where(func(a *Agent) bool { return a.Kind == kind && a.HasDied() }) {
				dead.end()
			}
		}
		if a = t.rejoin(kind, session); a == nil {
			a = t.addSession(kind, session)
		}
		result = *a
		return nil
	})
	if now := r.ByID(result.ID); now != nil && now.Live && result.Live {
		result.Agent = now.Agent // the change may have given it a role or a pause
	}
	return result, err
}

// rejoin updates the agent that a session is or was. It returns nil for a newcomer.
func (t *table) rejoin(kind string, session tool.Session) *Agent {
	running := t.find(func(a *Agent) bool { return a.isSameSession(kind, session) })
	resumed := t.lastEnded(func(a *Agent) bool {
		// The conversation that it came from may have been resumed since, as a session of its own.
		return a.endedAs(kind, session.Login, session.Continues) && (running == nil || !a.Joined.After(running.Joined))
	})
	if resumed == nil && (running == nil || running.Session != session.ID) { // a process may switch conversations
		resumed = t.lastEnded(func(a *Agent) bool { return a.endedAs(kind, session.Login, session.ID) })
	}
	if resumed == nil {
		if running != nil {
			running.update(session)
		}
		return running
	}
	if running != nil {
		running.end()
	}
	resumed.Expected = false
	t.start(resumed, session)
	if running != nil && !resumed.hasRole() && t.mayTake(resumed, running.Name) { // the role stays with the window
		resumed.takeRole(running.Name)
	}
	return resumed
}

func (t *table) addSession(kind string, session tool.Session) *Agent {
	t.agents = append(t.agents, Agent{Agent: store.Agent{Identity: store.Identity{ID: store.NewID()}, Kind: kind}})
	a := &t.agents[len(t.agents)-1]
	t.start(a, session)
	return a
}

// start makes an agent live, under the names that it had if they are free.
func (t *table) start(a *Agent, session tool.Session) {
	a.update(session)
	a.Joined = time.Now()
	if a.hasRole() && t.otherHolder(a, a.Name) != nil {
		a.dropRole()
	}
	// A newer session that took this project name gives it back, unless it has received a message.
	newer := t.find(func(other *Agent) bool {
		return other.Live && other != a && other.IsSession() && other.samePlace(a) && other.projectName() == a.projectName()
	})
	if newer != nil {
		if received, err := t.store.Recent(newer.ID, time.Time{}); err == nil && len(received) == 0 {
			t.assignName(newer)
		}
	}
	t.assignName(a)
}

// assignName keeps a session's TOOL-PROJECT name if that is free, or else adds the lowest free number.
func (t *table) assignName(a *Agent) {
	base := a.Kind + "-" + cmp.Or(api.Slug(filepath.Base(a.Folder)), "session")
	name := cmp.Or(a.projectName(), base)
	for n := 1; !t.isFreeFor(a, name); n++ {
		name = base
		if n > 1 {
			name = fmt.Sprintf("%s-%d", base, n)
		}
	}
	a.setProjectName(name)
}
