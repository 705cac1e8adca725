package tool

import (
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/proc"
)

// Finder is a tool whose sessions the relay finds and wakes from outside. A tool that is not
// one has a plugin that polls instead.
type Finder interface {
	// Sessions returns the running sessions, oldest first. One that is left out has ended. The
	// relay calls about once a second while someone waits for news, and not while an earlier
	// call runs, unless that one has hung.
	Sessions(Env) []Session
}

// SessionFileKeeper is a Finder whose sessions each keep a file. The relay looks again as soon as one
// comes or goes, and takes a session whose file cannot be read to run for as long as its process.
type SessionFileKeeper interface {
	// SessionFolders returns the folder that holds those files, by login. It may depend on the record alone.
	SessionFolders(Env) map[string]string
}

// Respeller is a tool whose rules match another spelling of the probe's commands.
type Respeller interface {
	Respell(Env, grant.Speller) grant.Speller
}

// Session is a running session. A name belongs to a window, so it is the conversation that a
// window shows: one that has been left, or whose window has closed, is no session.
type Session struct {
	ID      string       // the tool's own, which a resume keeps
	Process proc.Process // the session's commands descend from it
	// Window is the process that the person sees, where Process serves several or outlives them.
	// The name stays with it while ID, Token and Process change.
	Window proc.Process
	// Token tells apart the sessions of one process. Without one, the process is the session.
	Token  string
	Folder string
	Login  string
	Status api.Status
	// Rights follows the latest sign of its permission mode, and before there is one, its flags and settings.
	Rights api.Rights
	Name   string // what the person called it, if they did; the relay makes an alias of it
	Pane   string // in tmux
	// WaitingSince is when the prompt that it is at appeared, if the tool says. It tells one prompt from the next.
	WaitingSince time.Time
	// LastTurn says what went wrong with the latest turn, until another begins.
	LastTurn Turn
	// Turns counts them, which tells one interrupted turn from the next if no search saw the session between.
	Turns int
	// Compacted changes each time that the conversation is compacted, so that it gets the
	// instructions again. A tool whose hook then introduces it leaves this empty.
	Compacted string
	// Continues is the ID of a session that moved to this process, and got a new one in doing so.
	Continues string
	// Unreachable says why the session can take no message at all. It then needs no Inbox.
	Unreachable Obstacle
	// Foreign marks a session in another container or machine, where Process cannot be checked.
	Foreign bool
	// Hidden marks a process that takes no messages, and whose commands speak for nobody.
	Hidden bool
	// Note is what `relay status` says of a hidden one that the person may expect to see.
	Note  string
	Inbox Inbox
}

// Turn is how a turn ended. The zero value is one that ran to its end.
type Turn struct {
	Failure     string // the tool's words for why the model gave no answer
	Interrupted bool   // the person stopped it, as with Esc
}

// Inbox is the way into one session.
type Inbox interface {
	// Deliver hands text to the session, and wakes it if it is idle.
	Deliver(text string) error
	Obstacle(host.Host) Obstacle
	Limits() Limits
}

// InboxChecker is an Inbox that can tell, without delivering anything, that a delivery would fail.
// Only a status asks: the relay keeps trying instead, as a session that is starting has no inbox yet.
type InboxChecker interface {
	// Check returns why nothing can be delivered now, or the zero value.
	Check() Obstacle
}

// TeamLead is the Inbox of a session whose teammates run outside it, and are no sessions. Their
// commands speak as it.
type TeamLead interface {
	// Leads reports whether a process with these arguments is one of its teammates.
	Leads(arguments []string) bool
}

// Obstacle is what keeps messages from a session. The zero value is none.
type Obstacle struct {
	Refuses   bool // rather than holding them for approval
	Temporary bool // it ends by itself, so `relay status` only warns of it
	Cause     string
	Hint      string
}

// Limits say how fast an inbox takes deliveries. The zero value is no limit.
type Limits struct {
	Burst    int           // deliveries at once
	Interval time.Duration // between deliveries after a burst
	Backlog  int           // deliveries to a session that stays busy
}
