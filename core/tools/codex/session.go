package codex

import (
	"errors"
	"slices"
	"sync"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/tools/kit"
	"agentrelay.invalid/relay/core/tools/tool"
)

// finders holds a *finder for each folder, so that calls share one connection to its daemon.
var finders sync.Map

// findSessions returns the sessions that use a Codex folder, oldest first.
//
// Codex calls a conversation a thread. One daemon runs the threads of all the folder's windows, and
// does not say which window shows which. The finder works that out from Codex's lock files, from
// the daemon's answers, and from the ports that the windows listen on.
func findSessions(folder string) []tool.Session {
	stored, _ := finders.LoadOrStore(folder, &finder{folder: folder})
	f := stored.(*finder)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.scan()
	return slices.Clone(f.sessions)
}

// inbox implements tool.Inbox for one window.
type inbox struct {
	finder *finder
	window proc.Process
}

// Deliver starts a turn in the thread on screen, or joins the one that is running.
func (i inbox) Deliver(text string) error {
	return i.withShown(func(d *daemon, shown tool.Session) error { return d.startTurn(shown.ID, text) })
}

// DeliverQuietly implements tool.QuietInbox. In a running turn the text could make the model speak
// once more, and those words would take the place of the turn's closing text.
func (i inbox) DeliverQuietly(text string) error {
	return i.withShown(func(d *daemon, shown tool.Session) error {
		if shown.Status != api.StatusIdle {
			return errors.New("a turn has begun")
		}
		return d.addToHistory(shown.ID, text)
	})
}

// withShown calls deliver with the thread on screen. It scans again first, since a turn would keep
// loaded a thread that the window has only just left.
func (i inbox) withShown(deliver func(*daemon, tool.Session) error) error {
	f := i.finder
	f.mu.Lock()
	defer f.mu.Unlock()
	f.scan()
	at := slices.IndexFunc(f.sessions, func(session tool.Session) bool { return session.Window == i.window })
	switch {
	case at < 0:
		return errors.New("its window has closed")
	case i.window.Stopped():
		return errors.New("its window is suspended")
	case f.starting || f.sessions[at].Unreachable.Cause != "":
		return errors.New("its window may be showing another thread")
	case f.daemon == nil || f.daemon.process != f.sessions[at].Process:
		return errors.New("its window has not joined the new daemon")
	}
	return deliver(f.daemon, f.sessions[at])
}

func (inbox) Obstacle(host.Host) tool.Obstacle { return tool.Obstacle{} }

func (inbox) Limits() tool.Limits { return tool.Limits{} }

// Sessions implements tool.Finder.
func (Tool) Sessions(env tool.Env) (sessions []tool.Session) {
	for _, folder := range kit.Folders(env) {
		for _, session := range findSessions(folder) {
			sessions = append(sessions, applyOwnRules(env, session))
		}
	}
	return sessions
}

// applyOwnRules adjusts a session's rights and reachability for the person's own rules.
func applyOwnRules(env tool.Env, session tool.Session) tool.Session {
	if session.Inbox == nil {
		return session
	}
	env.Host.WorkDir = session.Folder
	effects := checker{Host: env.Host, Speller: env.Recorded.Speller(), Folder: session.Login}.ruleEffects()
	if effects.AllowShell && session.Rights != api.Free {
		session.Rights = api.UnknownRights // and not free, since it may have started before the rule was written
	}
	if rule := effects.Overruled; rule.Code != "" {
		session.Unreachable = tool.Obstacle{Cause: "a rule in " + env.Host.Short(rule.Path) + " stops the probe", Hint: rule.Hint}
		// Its commands descend from the daemon and not from the window, so the relay now credits them to no agent.
		session.Process = session.Window
	}
	return session
}
