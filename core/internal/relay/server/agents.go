package server

import (
	"cmp"
	"slices"

	"agentrelay.invalid/relay/core/internal/relay/frame"
	"agentrelay.invalid/relay/core/internal/relay/wire"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools"
)

func init() { register("GET /agents", (*server).agents) }

func (s *server) agents(c call) (_ any, err error) {
	if c.snapshot, err = s.lookAfresh(); err != nil {
		return nil, err
	}
	list, err := s.agentList(c.snapshot)
	if self, inSession := c.session(c.tokens(), false); inSession {
		for i := range list {
			list[i].Self = list[i].Name == self.Name
		}
	}
	return wire.Agents{Agents: list}, err
}

// agentList returns who can be messaged: sessions by tool, then people.
func (s *server) agentList(v snapshot) ([]wire.Agent, error) {
	list := []wire.Agent{}
	for _, m := range v.members.where(func(m *member) bool { return m.live }) {
		unread, err := s.store.CountUnread(m.ID)
		if err != nil {
			return nil, err
		}
		if m.isAway() && unread == 0 {
			continue
		}
		agent := wire.Agent{Name: m.Name, Address: m.Name + frame.DirectSuffix, Kind: m.Kind, Status: "available", Unread: unread}
		if m.isSession() {
			agent.Status = cmp.Or(m.status, "idle")
			agent.Folder = cmp.Or(m.folder, m.Folder)
			agent.Branch = branchOf(agent.Folder)
			agent.Login = m.Login
			agent.Pane = m.pane
			agent.Aliases = wire.NamesOf(v.aliases(m)...)
			agent.NoInbox = m.unreachable.Cause != ""
			_, agent.Notice = s.obstacle(*m)
		}
		list = append(list, agent)
	}
	slices.SortFunc(list, func(a, b wire.Agent) int {
		return cmp.Or(cmp.Compare(kindOrder(a.Kind), kindOrder(b.Kind)), cmp.Compare(a.Name, b.Name))
	})
	return list, nil
}

// kindOrder puts sessions in the order of the tools, and people last.
func kindOrder(kind string) int {
	if at := slices.IndexFunc(tools.All, func(t tool.Tool) bool { return t.Info().ID == kind }); at >= 0 {
		return at
	}
	return len(tools.All)
}
