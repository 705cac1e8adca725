package exchange

import (
	"cmp"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
)

// AgentsFor takes from a list of agents what a session must not be shown: those on a link that
// does not share it, and their folders, which are the other machine's free text.
func (s *Service) AgentsFor(session roster.Agent, all []api.Agent) []api.Agent {
	shown := []api.Agent{}
	for _, agent := range all {
		if l := s.Links.current()[agent.Link]; l != nil && !l.shares(&session) {
			continue
		}
		if link, _ := s.Links.Find(agent.Link); link.Accept != api.AcceptAll {
			agent.FolderThere = ""
		}
		shown = append(shown, agent)
	}
	return shown
}

// ListFor is List for a session. It leaves out what waits for approval, and a cause that could
// quote a machine which may not prompt the session.
func (s *Service) ListFor(session roster.Agent) (api.Links, error) {
	list, err := s.List()
	if err != nil {
		return api.Links{}, err
	}
	list.Held = []api.HeldMessage{}
	for i := range list.Links {
		shown := &list.Links[i]
		isShared := s.Links.Shares(session, shown.Name)
		if !isShared {
			shown.Agents = []string{}
		}
		if shown.Cause != "" && (!isShared || shown.Accept != api.AcceptAll) {
			shown.Cause = "the cause can quote the other machine, so `relay links` shows it only outside a session"
		}
	}
	return list, nil
}

// shares reports whether the link may see, reach and hear from an agent of this machine.
func (l *runningLink) shares(agent *roster.Agent) bool {
	return agent.Link() == "" && (!agent.IsSession() || l.config().Shares(agent.CurrentFolder()))
}

// isUnshared reports whether an agent is known to be outside the shared folders.
func (l *runningLink) isUnshared(id string) bool {
	agent := l.Roster.ByID(id)
	return agent != nil && !l.shares(agent)
}

// applyTerms applies the link's terms as they are now to the messages that came earlier and still
// wait. It refuses those for sessions that the link no longer shares, and holds those that its level
// no longer lets in. Their senders get the state report that a new message would.
func (l *runningLink) applyTerms() error {
	isLimited := len(l.config().Share) > 0
	if isLimited {
		if _, err := l.Roster.Look(); err != nil { // to know where each session works now
			return err
		}
	}
	l.admitting.Lock()
	defer l.admitting.Unlock()
	if isLimited {
		if err := l.Store.Withdraw(l.name, l.isUnshared); err != nil {
			return err
		}
	}
	// A config that cannot be read has no level, and counts as the lowest.
	return l.Gate.ApplyLevel(l.name, cmp.Or(l.config().Accept, api.AcceptHold))
}
