package roster

import (
	"cmp"
	"slices"

	"agentrelay.invalid/relay/core/internal/relay/address"
	"agentrelay.invalid/relay/core/internal/relay/wire"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools"
)

// List returns who can be messaged: sessions by tool, then people, and then the same for each link.
func (r *Roster) List(v View) ([]wire.Agent, error) {
	list := []wire.Agent{}
	for _, m := range v.members.where(func(m *Member) bool { return m.Live }) {
		unread, err := r.config.Store.CountUnread(m.ID)
		if err != nil {
			return nil, err
		}
		if m.IsAway() && unread == 0 {
			continue
		}
		if m.Link() != "" {
			list = append(list, listLinked(m, unread))
			continue
		}
		agent := wire.Agent{Name: m.Name, Address: m.Name + address.DirectSuffix, Kind: m.Kind, Status: "available", Unread: unread}
		if m.IsSession() {
			agent.Status = string(cmp.Or(m.Status, tool.Idle))
			agent.Folder = cmp.Or(m.WorkDir, m.Folder)
			agent.Branch = branchOf(agent.Folder)
			agent.Login = m.Login
			agent.Pane = m.Pane
			agent.Aliases = wire.NamesOf(v.aliases(m)...)
			agent.NoInbox = m.Unreachable.Cause != ""
			agent.Notice = v.Notice(*m)
		}
		list = append(list, agent)
	}
	slices.SortFunc(list, func(a, b wire.Agent) int {
		return cmp.Or(cmp.Compare(a.Link, b.Link), cmp.Compare(kindOrder(a.Kind), kindOrder(b.Kind)), cmp.Compare(a.Name, b.Name))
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
