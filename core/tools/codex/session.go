package codex

import (
	"errors"
	"slices"
	"sync"

	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/tools/tool"
)

// This file finds Codex's windows and the conversation, or thread, that each one shows. It
// wakes them through Codex's daemon.

// surveys holds a *survey for each folder, so that calls share one connection to its daemon.
var surveys sync.Map

// FindSessions returns the sessions that use a Codex folder, oldest first.
func FindSessions(folder string) []tool.Session {
	stored, _ := surveys.LoadOrStore(folder, &survey{folder: folder})
	s := stored.(*survey)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.run()
	return slices.Clone(s.sessions)
}

// inbox implements tool.Inbox for one window.
type inbox struct {
	survey *survey
	window proc.Process
}

// Deliver starts a turn in the thread on screen, or joins the one that is running. It looks at the
// window again first, since a turn would keep alive a thread that has only just been left.
func (i inbox) Deliver(text string) error {
	s := i.survey
	s.mu.Lock()
	defer s.mu.Unlock()
	s.run()
	at := slices.IndexFunc(s.sessions, func(session tool.Session) bool { return session.Window == i.window })
	switch {
	case at < 0:
		return errors.New("its window has closed")
	case i.window.Stopped():
		return errors.New("its window is suspended")
	case s.starting || s.sessions[at].Unreachable.Cause != "":
		return errors.New("its window may be showing another thread")
	case s.daemon == nil || s.daemon.process != s.sessions[at].Process:
		return errors.New("its window has not joined the new daemon")
	}
	return s.daemon.startTurn(s.sessions[at].ID, text)
}

func (inbox) Obstacle(host.Host) tool.Obstacle { return tool.Obstacle{} }

func (inbox) Limits() tool.Limits { return tool.Limits{} }
