package server

import (
	"cmp"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/peer"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
	"agentrelay.invalid/relay/core/internal/tool"
)

// member is an agent as it is now.
type member struct {
	store.Agent
	presence
	inbox tool.Inbox // of a session that a tool.Finder found
}

// presence is what the store does not keep of a member. See tool.Session.
type presence struct {
	live        bool // a person always is
	status      string
	statusSince time.Time
	folder      string // where it works now
	pane        string
	unreachable tool.Obstacle
	foreign     bool
}

func (m *member) isSession() bool { return m.Kind != wire.Person }

// is reports whether a running session is this member. It stays the same member when only its
// id changes, as at /clear, or only its token, as when a plugin is loaded again.
func (m *member) is(kind string, session tool.Session) bool {
	sameID := m.Session == session.ID && m.Session != ""
	return m.live && m.Process == session.Process && m.Kind == kind && (m.Token == session.Token || sameID)
}

// endedAs reports whether the member is an ended session of a login, which had an id.
func (m *member) endedAs(kind, login, id string) bool {
	sameLogin := m.Login == login || m.Login == ""
	return !m.live && m.Session == id && id != "" && m.Kind == kind && sameLogin
}

// hasDied reports whether a live session's process is known to be gone.
func (m *member) hasDied() bool { return m.live && m.isSession() && !m.foreign && !m.Process.Alive() }

// update takes what a tool says of the running session.
func (m *member) update(session tool.Session) {
	if m.Folder == "" { // new, or stored by a release that kept neither
		m.Folder = session.Folder
		m.Login = session.Login
	}
	if m.status != session.Status {
		m.statusSince = time.Now()
	}
	m.Process = session.Process
	m.Session = session.ID
	m.Token = session.Token
	m.Given = session.Name
	m.inbox = session.Inbox
	m.presence = presence{
		live: true, status: session.Status, statusSince: m.statusSince, folder: session.Folder, pane: session.Pane,
		unreachable: session.Unreachable, foreign: session.Foreign,
	}
}

func (m *member) end() {
	m.Process = peer.Process{}
	m.Seen = time.Now()
	m.presence = presence{}
	m.inbox = nil
}

// projectName is a session's <tool>-<project> name, which goes on working after a rename.
func (m *member) projectName() string { return cmp.Or(m.Derived, m.Name) }

func (m *member) setProjectName(name string) {
	if m.Derived == "" {
		m.Name = name
	} else {
		m.Derived = name
	}
}

// owns reports whether the relay gave the member a name. No two live members own the same one.
func (m *member) owns(name string) bool { return name != "" && (m.Name == name || m.Derived == name) }

// wasGiven reports whether the person gave the session a name in its own tool.
func (m *member) wasGiven(name string) bool {
	return name != "" && m.Given != "" && alias(m.Given) == name
}

func (m *member) answersTo(name string) bool { return m.owns(name) || m.wasGiven(name) }

func (m *member) samePlace(other *member) bool {
	return m.Folder == other.Folder && m.Login == other.Login
}

// members is everyone on the roster, in the order of joining.
type members []member

// find returns nil if nobody matches. The result lasts until the list grows.
func (all members) find(matches func(*member) bool) *member {
	for i := range all {
		if matches(&all[i]) {
			return &all[i]
		}
	}
	return nil
}

func (all members) where(matches func(*member) bool) (found []*member) {
	for i := range all {
		if matches(&all[i]) {
			found = append(found, &all[i])
		}
	}
	return found
}

// lastEnded returns the matching session that ended last, or nil.
func (all members) lastEnded(matches func(*member) bool) *member {
	ended := all.where(func(m *member) bool { return !m.live && matches(m) })
	if len(ended) == 0 {
		return nil
	}
	return slices.MaxFunc(ended, func(a, b *member) int { return cmp.Or(a.Seen.Compare(b.Seen), a.Joined.Compare(b.Joined)) })
}
