package roster

import (
	"cmp"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/tools/tool"
)

// Agent is a session or a person: what the store keeps of it, and what is known only while the relay
// runs.
type Agent struct {
	store.Agent
	Presence
	Inbox tool.Inbox // of a session that a tool.Finder found

	Finished []api.FinishedTurn // a running session's latest turns, oldest first
}

// Presence is what is known of an agent only while the relay runs. Most fields are copied from the
// latest tool.Session, which documents them.
type Presence struct {
	Live        bool // the session has not ended; always true of a person
	Status      api.Status
	StatusSince time.Time
	Rights      api.Rights
	LastTurn    tool.Turn
	Turns       int
	FinishedAt  time.Time // when the last of Agent.Finished ended, so that a new one counts as a change
	Compacted   string
	Resumed     bool   // with `relay resume`, since LastTurn was interrupted
	WorkDir     string // where it works now
	Pane        string
	Unreachable tool.Obstacle
	Foreign     bool

	// These are of an agent on another machine.
	FolderThere string
	PausedThere bool
	Supervised  bool // its machine accepts all from this one, so the person here is paged for its prompts
}

// IsSession reports whether the agent is not a person of this machine. Every agent on another
// machine counts as a session.
func (a *Agent) IsSession() bool { return a.Kind != api.Person }

// HasCurrentStatus reports whether a session runs and has been heard of since the relay or its link
// came up, so that its Presence is current.
func (a *Agent) HasCurrentStatus() bool {
	return a.Live && a.Status != "" && a.Status != api.StatusOffline && a.Status != api.StatusUnknown
}

// AsRecipient returns the agent as a recipient of a new message. A session gets a new ref, with which
// it reads the message.
func (a *Agent) AsRecipient() store.Recipient {
	recipient := store.Recipient{Identity: a.Identity}
	if a.IsSession() {
		recipient.Ref = store.NewID()
	}
	return recipient
}

// isSameSession reports whether a running session is this agent. It stays the same agent when only its
// id changes, as at /clear, or only its token, as when a plugin is loaded again, and for as long
// as it has the same window.
func (a *Agent) isSameSession(kind string, session tool.Session) bool {
	if !a.Live || a.Kind != kind {
		return false
	}
	if none := (proc.Process{}); a.Window != none && session.Window != none {
		return a.Window == session.Window
	}
	sameID := a.Session == session.ID && a.Session != ""
	return a.Process == session.Process && (a.Token == session.Token || sameID)
}

// endedAs reports whether the agent is an ended session of a tool and login, whose conversation had this id.
func (a *Agent) endedAs(kind, login, id string) bool {
	sameLogin := a.Login == login || a.Login == ""
	return !a.Live && a.Session == id && id != "" && a.Kind == kind && sameLogin
}

// HasDied reports whether a live session's window is known to be gone.
func (a *Agent) HasDied() bool {
	return a.Live && a.IsSession() && !a.Foreign && a.Link() == "" && !cmp.Or(a.Window, a.Process).Alive()
}

// update copies what a tool reports of a running session into its agent.
func (a *Agent) update(session tool.Session) {
	if a.Folder == "" { // a session keeps the first folder and login that it is seen with
		a.Folder = session.Folder
		a.Login = session.Login
	}
	if a.Status != session.Status {
		a.StatusSince = time.Now()
	}
	if !session.WaitingSince.IsZero() {
		a.StatusSince = session.WaitingSince
	}
	a.Process = session.Process
	a.Window = session.Window
	a.Session = session.ID
	a.Token = session.Token
	a.Given = session.Name
	a.Inbox = session.Inbox
	a.Presence = Presence{
		Live: true, Status: session.Status, StatusSince: a.StatusSince, WorkDir: session.Folder, Pane: session.Pane,
		Compacted: session.Compacted, LastTurn: session.LastTurn, Turns: session.Turns, Rights: session.Rights,
		Resumed:     a.Resumed && session.LastTurn.Interrupted && session.Turns == a.Turns,
		Unreachable: session.Unreachable, Foreign: session.Foreign,
	}
	if a.Finished = tool.LatestTurns(a.Finished, session.Finished...); len(a.Finished) > 0 {
		a.FinishedAt = a.Finished[len(a.Finished)-1].Ended
	}
}

func (a *Agent) end() {
	a.Process = proc.Process{}
	a.Window = proc.Process{}
	a.Seen = time.Now()
	a.Presence = Presence{}
	a.Inbox = nil
	a.Finished = nil
}

// projectName is a session's <tool>-<project> name, which goes on working after a rename.
func (a *Agent) projectName() string { return cmp.Or(a.Derived, a.Name) }

func (a *Agent) setProjectName(name string) {
	if a.Derived == "" {
		a.Name = name
	} else {
		a.Derived = name
	}
}

// owns reports whether the relay gave the agent a name. No two live agents own the same one.
func (a *Agent) owns(name string) bool { return name != "" && (a.Name == name || a.Derived == name) }

// wasGiven reports whether the person gave the session a name in its own tool.
func (a *Agent) wasGiven(name string) bool {
	return name != "" && a.Given != "" && api.AliasOf(a.Given) == name
}

func (a *Agent) answersTo(name string) bool { return a.owns(name) || a.wasGiven(name) }

// samePlace reports whether two sessions were named in the same folder and login. Names and roles are
// reserved for such a place.
func (a *Agent) samePlace(other *Agent) bool {
	return a.Folder == other.Folder && a.Login == other.Login
}

// IsBriefed reports whether the session's conversation has had the instructions.
func (a *Agent) IsBriefed() bool { return a.Briefed == a.contextID() && a.Session != "" }

// contextID identifies what the model has in its context: one conversation, since it was last
// compacted.
func (a *Agent) contextID() string { return a.Session + a.Compacted }

// NoteBriefed notes that the session's conversation has had the instructions.
func (r *Roster) NoteBriefed(session Agent) {
	if !session.IsBriefed() {
		_ = r.Edit(session.ID, func(a *Agent) { a.Briefed = session.contextID() }) // at worst they are given again
	}
}
