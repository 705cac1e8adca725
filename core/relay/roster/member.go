package roster

import (
	"cmp"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/tools/tool"
)

// Agent is an agent as it is now.
type Agent struct {
	store.Agent
	Presence
	Inbox tool.Inbox // of a session that a tool.Finder found
}

// Presence is what the store does not keep of a member. See tool.Session.
type Presence struct {
	Live        bool // a person always is
	Status      api.Status
	StatusSince time.Time
	Rights      api.Rights
	LastTurn    tool.Turn
	Turns       int
	Compacted   string
	Resumed     bool   // with `relay resume`, since LastTurn was interrupted
	WorkDir     string // where it works now
	Pane        string
	Unreachable tool.Obstacle
	Foreign     bool
	FolderThere string // of a member on another machine
}

// IsSession reports whether the member is no person.
func (m *Agent) IsSession() bool { return m.Kind != api.Person }

// IsReported reports whether a session runs and has been heard of since the relay or its link
// came up, so that its Presence is current.
func (m *Agent) IsReported() bool { return m.Live && m.Status != "" && m.Status != api.StatusOffline }

// AsRecipient returns the member's claim on a new message.
func (m *Agent) AsRecipient() store.Recipient {
	recipient := store.Recipient{Identity: m.Identity}
	if m.IsSession() {
		recipient.Ref = store.NewID()
	}
	return recipient
}

// is reports whether a running session is this member. It stays the same member when only its
// id changes, as at /clear, or only its token, as when a plugin is loaded again, and for as long
// as it has the same window.
func (m *Agent) is(kind string, session tool.Session) bool {
	if !m.Live || m.Kind != kind {
		return false
	}
	if none := (proc.Process{}); m.Window != none && session.Window != none {
		return m.Window == session.Window
	}
	sameID := m.Session == session.ID && m.Session != ""
	return m.Process == session.Process && (m.Token == session.Token || sameID)
}

// endedAs reports whether the member is an ended session of a login, which had an id.
func (m *Agent) endedAs(kind, login, id string) bool {
	sameLogin := m.Login == login || m.Login == ""
	return !m.Live && m.Session == id && id != "" && m.Kind == kind && sameLogin
}

// HasDied reports whether a live session's window is known to be gone.
func (m *Agent) HasDied() bool {
	return m.Live && m.IsSession() && !m.Foreign && m.Link() == "" && !cmp.Or(m.Window, m.Process).Alive()
}

// update takes what a tool says of the running session.
func (m *Agent) update(session tool.Session) {
	if m.Folder == "" { // new, or stored by a release that kept neither
		m.Folder = session.Folder
		m.Login = session.Login
	}
	if m.Status != session.Status {
		m.StatusSince = time.Now()
	}
	if !session.WaitingSince.IsZero() {
		m.StatusSince = session.WaitingSince
	}
	m.Process = session.Process
	m.Window = session.Window
	m.Session = session.ID
	m.Token = session.Token
	m.Given = session.Name
	m.Inbox = session.Inbox
	m.Presence = Presence{
		Live: true, Status: session.Status, StatusSince: m.StatusSince, WorkDir: session.Folder, Pane: session.Pane,
		Compacted: session.Compacted, LastTurn: session.LastTurn, Turns: session.Turns, Rights: session.Rights,
		Resumed:     m.Resumed && session.LastTurn.Interrupted && session.Turns == m.Turns,
		Unreachable: session.Unreachable, Foreign: session.Foreign,
	}
}

func (m *Agent) end() {
	m.Process = proc.Process{}
	m.Window = proc.Process{}
	m.Seen = time.Now()
	m.Presence = Presence{}
	m.Inbox = nil
}

// projectName is a session's <tool>-<project> name, which goes on working after a rename.
func (m *Agent) projectName() string { return cmp.Or(m.Derived, m.Name) }

func (m *Agent) setProjectName(name string) {
	if m.Derived == "" {
		m.Name = name
	} else {
		m.Derived = name
	}
}

// owns reports whether the relay gave the member a name. No two live members own the same one.
func (m *Agent) owns(name string) bool { return name != "" && (m.Name == name || m.Derived == name) }

// wasGiven reports whether the person gave the session a name in its own tool.
func (m *Agent) wasGiven(name string) bool {
	return name != "" && m.Given != "" && api.AliasOf(m.Given) == name
}

func (m *Agent) answersTo(name string) bool { return m.owns(name) || m.wasGiven(name) }

func (m *Agent) samePlace(other *Agent) bool {
	return m.Folder == other.Folder && m.Login == other.Login
}

// find returns nil if nobody matches. The result lasts until the list grows.
func (c *table) find(matches func(*Agent) bool) *Agent {
	for i := range c.members {
		if matches(&c.members[i]) {
			return &c.members[i]
		}
	}
	return nil
}

func (c *table) where(matches func(*Agent) bool) (found []*Agent) {
	for i := range c.members {
		if matches(&c.members[i]) {
			found = append(found, &c.members[i])
		}
	}
	return found
}

// lastEnded returns the matching session that ended last, or nil.
func (c *table) lastEnded(matches func(*Agent) bool) *Agent {
	ended := c.where(func(m *Agent) bool { return !m.Live && matches(m) })
	if len(ended) == 0 {
		return nil
	}
	return slices.MaxFunc(ended, func(a, b *Agent) int { return cmp.Or(a.Seen.Compare(b.Seen), a.Joined.Compare(b.Joined)) })
}
