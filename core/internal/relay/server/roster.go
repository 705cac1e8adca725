package server

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/peer"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools"
)

// member is an agent as it is now.
type member struct {
	store.Agent
	live   bool // a person always is
	status string
	inbox  tool.Inbox // of a session that a tool.Finder found
}

// roster knows every agent, and keeps each session's name for as long as it runs.
type roster struct {
	store  *store.Store
	joined func() // called when a session joins or comes back

	mu      sync.Mutex
	members []*member
}

func loadRoster(from *store.Store, joined func()) (*roster, error) {
	agents, err := from.Agents()
	r := &roster{store: from, joined: joined}
	for _, agent := range agents {
		r.members = append(r.members, &member{Agent: agent, live: agent.Kind == wire.Person})
	}
	return r, err
}

// refresh brings the roster up to date with what runs, and returns a copy of it, together
// with the processes of hidden sessions.
func (r *roster) refresh(connected []string, find func(string, tool.Finder) []tool.Session) (all []member, hidden []peer.Process, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	found := map[string][]tool.Session{}
	for _, id := range connected {
		if finder, ok := tools.ByID(id).(tool.Finder); ok {
			found[id] = find(id, finder)
		}
	}
	for _, m := range r.members {
		if m.Kind == wire.Person {
			continue
		}
		if sessions, searched := found[m.Kind]; searched {
			m.live = slices.ContainsFunc(sessions, func(s tool.Session) bool { return m.is(s.Process, s.ID) })
		} else {
			m.live = slices.Contains(connected, m.Kind) && m.Process.Alive()
		}
		if !m.live {
			if err := r.end(m); err != nil {
				return nil, nil, err
			}
		}
	}
	for _, id := range connected {
		for _, session := range found[id] {
			if session.Hidden {
				hidden = append(hidden, session.Process)
				continue
			}
			m, err := r.join(store.Agent{Kind: id, Process: session.Process, Session: session.ID, Token: session.Token}, session.Folder)
			if err != nil {
				return nil, nil, err
			}
			m.status, m.inbox = session.Status, session.Inbox
		}
	}
	for _, m := range r.members {
		all = append(all, *m)
	}
	return all, hidden, nil
}

// is reports whether a running session is this member. A process that runs one session at a
// time stays the same member when that session's id changes, as at /clear.
func (m *member) is(process peer.Process, sessionID string) bool {
	return m.Process == process && (m.Token == "" || m.Session == sessionID)
}

// join returns the member for a running session. A resumed session, with the same id in
// another process, is the same agent.
func (r *roster) join(session store.Agent, folder string) (*member, error) {
	m := r.find(func(m *member) bool {
		return m.live && m.Kind == session.Kind && m.is(session.Process, session.Session)
	})
	if m != nil {
		session.Party, session.Joined = m.Party, m.Joined
		return m, r.save(m, session)
	}
	m = r.find(func(m *member) bool {
		return !m.live && m.Kind == session.Kind && m.Session == session.Session && m.Session != ""
	})
	if m == nil {
		m = &member{Agent: store.Agent{Party: store.Party{ID: store.NewID()}}}
	}
	session.Party, session.Joined = m.Party, time.Now()
	base := sessionName(session.Kind, folder)
	for n := 1; session.Name == "" || r.taken(session.Name); n++ {
		if session.Name = base; n > 1 {
			session.Name = fmt.Sprintf("%s-%d", base, n)
		}
	}
	defer r.joined()
	return m, r.save(m, session)
}

// person returns the person with a name, who joins by using it.
func (r *roster) person(name string) (member, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if m := r.find(func(m *member) bool { return m.Kind == wire.Person && m.Name == name }); m != nil {
		return *m, nil
	}
	m := &member{}
	err := r.save(m, store.Agent{Party: store.Party{ID: store.NewID(), Name: name}, Kind: wire.Person, Joined: time.Now()})
	return *m, err
}

// reported is a plugin's word on one of its sessions.
type reported struct {
	tool.Session // with a Token, and the plugin's Process
	Ended        bool
	OnScreen     bool // it takes the project's name from the others of its process and folder
}

// takeReport returns the session's member, which is the zero value if one ended that never joined.
func (r *roster) takeReport(kind string, session reported) (member, error) {
	status := session.Status
	if session.Ended {
		status = "ended"
	}
	return r.report(kind, session.Process, pluginSession{ID: session.ID, Directory: session.Folder, Token: session.Token, Status: status})
}

// report takes a plugin's word on one of its sessions.
func (r *roster) report(kind string, process peer.Process, session pluginSession) (member, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if session.Status == "ended" {
		m := r.find(func(m *member) bool { return m.Process == process && m.Token == session.Token })
		if m == nil {
			return member{}, nil
		}
		err := r.end(m)
		return *m, err
	}
	m, err := r.join(store.Agent{Kind: kind, Process: process, Session: session.ID, Token: session.Token}, session.Directory)
	m.status = session.Status
	return *m, err
}

// forget drops the ended sessions that joined before a time and have nothing left to read.
func (r *roster) forget(before time.Time) (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.members = slices.DeleteFunc(r.members, func(m *member) bool {
		if err != nil || m.live || m.Joined.After(before) {
			return false
		}
		var unread int
		if unread, err = r.store.CountUnread(m.ID); err == nil && unread == 0 {
			err = r.store.DeleteAgent(m.ID)
		}
		return err == nil && unread == 0
	})
	return err
}

// end frees a session's name.
func (r *roster) end(m *member) error {
	ended := m.Agent
	ended.Process = peer.Process{}
	return r.save(m, ended)
}

// save changes a member only once the change is on disk.
func (r *roster) save(m *member, agent store.Agent) error {
	if m.Agent == agent {
		return nil
	}
	if err := r.store.SaveAgent(agent); err != nil {
		return err
	}
	m.Agent, m.live = agent, agent.Kind == wire.Person || agent.Process != peer.Process{}
	if !slices.Contains(r.members, m) {
		r.members = append(r.members, m)
	}
	return nil
}

func (r *roster) taken(name string) bool {
	return r.find(func(m *member) bool { return m.live && m.Name == name }) != nil
}

func (r *roster) find(matches func(*member) bool) *member {
	if at := slices.IndexFunc(r.members, matches); at >= 0 {
		return r.members[at]
	}
	return nil
}
