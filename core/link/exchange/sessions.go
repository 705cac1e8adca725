package exchange

import (
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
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

// forgoNotices closes what sessions have asked over a link that held all, as it goes. Otherwise
// the other machine could wake them by removing the link.
func (s *Service) forgoNotices(name string) error {
	open, err := s.Store.Asks()
	if err != nil {
		return err
	}
	var closing []store.Delivery
	for _, ask := range open {
		over, _ := store.SplitID(ask.To)
		if asker := s.Roster.LastSeen(ask.From); over == name && asker != nil && asker.IsSession() {
			closing = append(closing, ask)
		}
	}
	return s.Store.CloseAsks(closing)
}
