package exchange

import (
	"net/http"
	"strings"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
)

// What a session may do over a link, and which of the other machine's words it is shown.

// Crossing refuses a sender who may not write over a link, or says that the link is down. The
// cause is left out, as it can quote the far side.
func (s *Service) Crossing(sender roster.Agent, name string) (notice string, err error) {
	l := s.current()[name]
	if l == nil {
		return "", noSuchLink(name)
	}
	if !l.shares(&sender) {
		return "", problem.Refuse(http.StatusForbidden, "not_shared", "Tell your user, who chose the shared folders when linking.",
			"the link to %s does not share this session's folder", name)
	}
	var notices []string
	if l.standing().State != api.LinkUp {
		notices = append(notices, "The link to "+name+" is down. The message is kept, and goes when the link is back; `relay links` says why.")
	}
	if sender.IsSession() && s.HoldsAll(name) {
		notices = append(notices, "An answer from "+name+" waits for your user's approval, and you get no notice if none comes.")
	}
	return strings.Join(notices, " "), nil
}

// HoldsAll reports whether nothing that a link says may wake a session, not even a notice.
func (s *Service) HoldsAll(name string) bool { return s.accept(name) == api.AcceptHold }

// accept returns a link's level of trust, or "" if there is no such link.
func (s *Service) accept(name string) api.Accept {
	if l := s.current()[name]; l != nil {
		return l.record().Accept
	}
	return ""
}

// Shares reports whether an agent of this machine may know who is on a link.
func (s *Service) Shares(agent roster.Agent, name string) bool {
	l := s.current()[name]
	return l != nil && l.shares(&agent)
}

// AgentsFor takes from a list of agents what a session must not be shown: those on a link that
// does not share it, and their folders, which are the other machine's free text.
func (s *Service) AgentsFor(session roster.Agent, all []api.Agent) []api.Agent {
	shown := []api.Agent{}
	for _, agent := range all {
		if l := s.current()[agent.Link]; l != nil && !l.shares(&session) {
			continue
		}
		if s.accept(agent.Link) != api.AcceptAll {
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
		isShared := s.Shares(session, shown.Name)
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
