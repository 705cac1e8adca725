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

// refresh takes a finder's list of a tool's sessions. One that is left out has ended, unless
// mayRun says that its process should decide.
func (r *Roster) refresh(kind string, found []tool.Session, mayRun func(*Agent) bool) error {
	return r.change(func(c *table) error {
		var visible []tool.Session
		c.hidden[kind] = nil
		for _, session := range found {
			if session.Hidden {
				c.hidden[kind] = append(c.hidden[kind], session.Process)
			} else {
				visible = append(visible, session)
			}
		}
		for _, m := range c.where(func(m *Agent) bool { return m.Live && m.Kind == kind }) {
			if slices.ContainsFunc(visible, func(session tool.Session) bool { return m.is(kind, session) }) {
				continue
			}
			if !mayRun(m) || slices.Contains(c.hidden[kind], m.Process) || !m.Process.Alive() || m.HasDied() {
				m.end()
			}
		}
		// Those that come back go first, or a newcomer could take one's name.
		var newcomers []tool.Session
		for _, session := range visible {
			if c.rejoin(kind, session) == nil {
				newcomers = append(newcomers, session)
			}
		}
		for _, session := range newcomers {
			c.admit(kind, session)
		}
		return nil
	})
}

// Report takes a plugin's or a hook's word on one of its sessions. It returns the session's
// member, which is the zero value if one ended that never joined.
func (r *Roster) Report(kind string, session tool.Session) (result Agent, err error) {
	err = r.change(func(c *table) error {
		m := c.find(func(m *Agent) bool { return m.is(kind, session) })
		if session.Status == api.StatusEnded {
			if m != nil && m.Token == session.Token {
				m.end()
				result = *m
			}
			return nil
		}
		if m == nil { // it may be the successor of a process whose death nobody has noticed
			for _, dead := range c.where(func(m *Agent) bool { return m.Kind == kind && m.HasDied() }) {
				dead.end()
			}
		}
		if m = c.rejoin(kind, session); m == nil {
			m = c.admit(kind, session)
		}
		result = *m
		return nil
	})
	if now := r.LastSeen(result.ID); now != nil && now.Live && result.Live {
		result.Agent = now.Agent // the change may have given it a role or a pause
	}
	return result, err
}

// rejoin updates the member that a session is or was. It returns nil for a newcomer.
func (c *table) rejoin(kind string, session tool.Session) *Agent {
	running := c.find(func(m *Agent) bool { return m.is(kind, session) })
	resumed := c.lastEnded(func(m *Agent) bool {
		// The conversation that it came from may have been resumed since, as a session of its own.
		return m.endedAs(kind, session.Login, session.Continues) && (running == nil || !m.Joined.After(running.Joined))
	})
	if resumed == nil && (running == nil || running.Session != session.ID) { // a process may switch conversations
		resumed = c.lastEnded(func(m *Agent) bool { return m.endedAs(kind, session.Login, session.ID) })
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
	c.start(resumed, session)
	if running != nil && !resumed.hasRole() && c.mayTake(resumed, running.Name) { // the role stays with the window
		resumed.takeRole(running.Name)
	}
	return resumed
}

func (c *table) admit(kind string, session tool.Session) *Agent {
	c.members = append(c.members, Agent{Agent: store.Agent{Identity: store.Identity{ID: store.NewID()}, Kind: kind}})
	m := &c.members[len(c.members)-1]
	c.start(m, session)
	return m
}

// start makes a member live, under the names that it had if they are free.
func (c *table) start(m *Agent, session tool.Session) {
	m.update(session)
	m.Joined = time.Now()
	if m.hasRole() && c.rival(m, m.Name) != nil {
		m.dropRole()
	}
	// A newer session gives the name back, unless someone has come to know it by that name.
	newer := c.find(func(other *Agent) bool {
		return other.Live && other != m && other.IsSession() && other.samePlace(m) && other.projectName() == m.projectName()
	})
	if newer != nil {
		if received, err := c.store.Recent(newer.ID, time.Time{}); err == nil && len(received) == 0 {
			c.settleName(newer)
		}
	}
	c.settleName(m)
}

// settleName leaves a session its project's name if that is free, or gives it the first that is.
func (c *table) settleName(m *Agent) {
	base := m.Kind + "-" + cmp.Or(api.Slug(filepath.Base(m.Folder)), "session")
	name := cmp.Or(m.projectName(), base)
	for n := 1; !c.isFreeFor(m, name); n++ {
		name = base
		if n > 1 {
			name = fmt.Sprintf("%s-%d", base, n)
		}
	}
	m.setProjectName(name)
}

// holder returns the live member that owns a name, or nil.
func (c *table) holder(name string) *Agent {
	return c.find(func(m *Agent) bool { return m.Live && m.owns(name) })
}

// lastHolder returns the member that has a main name now, or else the one that had it last, or nil.
func (c *table) lastHolder(name string) *Agent {
	isCalled := func(m *Agent) bool { return m.Name == name }
	return cmp.Or(c.find(func(m *Agent) bool { return m.Live && isCalled(m) }), c.lastEnded(isCalled))
}

// leadsTo reports whether a name is a member's. An alias is not while the name is kept for another place.
func (c *table) leadsTo(m *Agent, name string) bool {
	isKept := func(other *Agent) bool {
		return other.IsSession() && other.projectName() == name && !other.samePlace(m) && other.keepsName()
	}
	return m.answersTo(name) && (m.owns(name) || c.find(isKept) == nil)
}

// rival returns another live member that answers to a name, or nil.
func (c *table) rival(m *Agent, name string) *Agent {
	return c.find(func(other *Agent) bool { return other.Live && other != m && c.leadsTo(other, name) })
}

// isFreeFor reports whether a session may take a name: nobody has it, and no other place keeps it.
func (c *table) isFreeFor(m *Agent, name string) bool {
	return c.find(func(other *Agent) bool {
		elsewhere := other.Folder != "" && !m.samePlace(other)
		return other != m && (other.Live || elsewhere) && c.leadsTo(other, name) && other.keepsName()
	}) == nil
}
