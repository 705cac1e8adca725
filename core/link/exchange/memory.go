package exchange

import (
	"cmp"

	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/remote"
)

// recall returns what the link remembers across restarts of the relay.
func (l *runningLink) recall() link.Memory {
	l.memoryMu.Lock()
	defer l.memoryMu.Unlock()
	return l.memory
}

// remember edits what recall returns, and saves it if that has changed it.
func (l *runningLink) remember(edit func(*link.Memory)) {
	l.memoryMu.Lock()
	defer l.memoryMu.Unlock()
	before := l.memory
	if edit(&l.memory); l.memory == before {
		return
	}
	if err := link.SaveMemory(l.Folder, l.config().ID, l.memory); err != nil {
		l.Log.Error("saving what is known of a link", "link", l.name, "error", err)
	}
}

// rememberAcceptThere keeps the other end's level for the repair of a machine that has lost its config.
func (l *runningLink) rememberAcceptThere() {
	if level := l.snapshot().AcceptThere; l.config().Via != nil {
		l.remember(func(m *link.Memory) { m.AcceptThere = level })
	}
}

// shell returns how to reach the far end now, with the agent of the person's latest command.
func (l *runningLink) shell() remote.Shell {
	shell := l.config().Shell().WithAgent(l.recall().AgentSocket)
	shell.Logins = l.logins
	return shell
}

// currentConfig is the config of a link that a command carries, with the paths that have moved since it was written.
func (l *runningLink) currentConfig() link.Config {
	config := l.config()
	config.Via = &link.Via{Shell: l.shell(), Program: config.Via.Program, Hub: link.LocateHub(l.Folder, *config.Via, l.recall().Hub)}
	return config
}

// Surroundings are the paths that a person's command has, and the relay cannot find by itself. Either may be empty.
type Surroundings struct{ AgentSocket, Hub string }

func (latest Surroundings) putIn(m *link.Memory) {
	m.AgentSocket, m.Hub = cmp.Or(latest.AgentSocket, m.AgentSocket), cmp.Or(latest.Hub, m.Hub)
}

func (l *runningLink) hasOtherSurroundings(latest Surroundings) bool {
	before := l.recall()
	after := before
	latest.putIn(&after)
	return l.config().Via != nil && after != before
}

// HasOtherSurroundings reports whether SetSurroundings would change anything.
func (s *Service) HasOtherSurroundings(latest Surroundings) bool {
	for _, l := range s.Links.current() {
		if l.hasOtherSurroundings(latest) {
			return true
		}
	}
	return false
}

// SetSurroundings gives the links a person's paths, and has those that are down try them. A link runs that hub and logs in with that
// agent, so the paths must never come from a session.
func (s *Service) SetSurroundings(latest Surroundings) {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	for _, l := range s.Links.current() {
		if !l.hasOtherSurroundings(latest) {
			continue
		}
		l.remember(latest.putIn)
		if l.isWaitingToRetry() {
			l.stop()
			s.restart(l)
		}
	}
}
