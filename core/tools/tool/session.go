package tool

import (
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/proc"
)

// Finder is a tool whose sessions the relay finds and wakes from outside. Any other tool reports its
// own sessions, through a plugin that polls (Info.Polls) or through hooks (HookRun.Report).
type Finder interface {
	// Sessions returns the running sessions, oldest first. A session that is left out has ended.
	// The relay calls it about once a second while someone is waiting on a message. Calls do not
	// overlap, unless an earlier one has hung.
	Sessions(Env) []Session
}

// Session is one window of a running tool, with the conversation that the window shows. A conversation
// that the window has left, or whose window has closed, is not a session.
type Session struct {
	ID      string       // the tool's own id for the conversation, which a resume keeps
	Process proc.Process // the session's commands descend from this process
	// Window is the process that the person sees. It is set only where Process serves several windows
	// or outlives them. The session's name stays with Window while ID, Token and Process change.
	Window proc.Process
	// Token tells apart the sessions of one process. If it is empty, the process has only one.
	Token  string
	Folder string // its working folder
	Login  string // the tool's configuration folder that it uses
	Status api.Status
	// Rights follows the permission mode that the session was last seen in. Until it has been seen in
	// one, Rights follows its flags and settings.
	Rights api.Rights
	Name   string // what the person called it in the tool, if they did; the relay makes an alias of that
	Pane   string // its tmux pane, if any
	// WaitingSince is when the session began to wait at its current prompt, if the tool says. It tells
	// one prompt from the next.
	WaitingSince time.Time
	// LastTurn says what went wrong with the latest turn, until another begins.
	LastTurn Turn
	// Turns counts the session's turns. It tells one interrupted turn from the next, if both fell
	// between two calls of Finder.Sessions.
	Turns int
	// Finished holds the latest turns that ran to their end, oldest first. A TurnLog works them out.
	Finished []api.FinishedTurn
	// Compacted is any text that changes each time the conversation is compacted, so that the relay
	// repeats its instructions. A tool whose hook introduces the session again leaves it empty.
	Compacted string
	// Continues is the ID that the conversation had before it moved to this process and got a new one.
	Continues string
	// Unreachable says why the session can take no message at all. It then needs no Inbox.
	Unreachable Obstacle
	// Foreign marks a session in another container or machine, where Process cannot be checked.
	Foreign bool
	// Hidden marks a process that is not listed and takes no messages. The relay credits its commands
	// to no agent.
	Hidden bool
	// Note is what `relay status` says of a hidden process that the person may expect to see listed.
	Note  string
	Inbox Inbox
}

// Turn is how a turn ended. The zero value is one that ran to its end.
type Turn struct {
	Failure     string // the tool's words for why the model gave no answer
	Interrupted bool   // the person stopped it, as with Esc
}
