package roster

import (
	"cmp"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/git"
	"agentrelay.invalid/relay/core/tools/tool"
)

// List returns who can be messaged: sessions by tool, then people, and then the same for each link.
// It takes the unanswered questions by recipient, and adds the ended sessions that have any.
func (r *Roster) List(v View, owed map[string][]store.Delivery) ([]api.Agent, error) {
	list := []api.Agent{}
	for _, m := range v.where(func(m *Agent) bool { return m.Live || len(owed[m.ID]) > 0 }) {
		unread, err := r.config.Store.CountUnread(m.ID)
		if err != nil {
			return nil, err
		}
		if m.IsAway() && unread == 0 && len(owed[m.ID]) == 0 {
			continue
		}
		agent := api.Agent{Name: m.Name, Address: api.AddressOf(m.Name), Kind: m.Kind, Status: api.StatusAvailable, Unread: unread}
		if m.Link() != "" { // this is what the other machine claims, and its folder is not one of ours
			agent.Link = m.Link()
			agent.Kind = m.Claims
			agent.Status = cmp.Or(m.Status, api.StatusOffline)
			agent.FolderThere = m.FolderThere
		} else if m.IsSession() {
			agent.Status = cmp.Or(m.Status, api.StatusIdle)
			agent.Folder = m.Place()
			agent.Branch = git.Branch(agent.Folder)
			agent.Login = m.Login
			agent.Pane = m.Pane
			agent.Aliases = v.aliases(m)
			agent.NoInbox = m.Unreachable.Cause != ""
			agent.Notice = v.Notice(*m, "")
			agent.Paused = m.Paused
		}
		if m.Status == api.StatusWaiting {
			agent.WaitingSince = m.StatusSince.UTC()
		}
		agent.Rights = m.Rights
		agent.CannotBeWoken = m.Live && v.CannotBeWoken(*m)
		if !m.Live {
			agent.Status = api.StatusEnded
			agent.NoInbox = true
		}
		agent.Owes, agent.OwesSince = v.askers(owed[m.ID])
		list = append(list, agent)
	}
	slices.SortFunc(list, func(a, b api.Agent) int {
		return cmp.Or(cmp.Compare(a.Link, b.Link), cmp.Compare(v.kindOrder(a.Kind), v.kindOrder(b.Kind)), cmp.Compare(a.Name, b.Name))
	})
	return list, nil
}

// askers returns who asked some questions, and when the first was asked.
func (v View) askers(questions []store.Delivery) (_ []string, since time.Time) {
	var names []string
	for _, question := range questions {
		names = record.Union(names, v.NameOf(store.Identity{ID: question.From}))
		if since.IsZero() || question.Sent.Before(since) {
			since = question.Sent
		}
	}
	return names, since
}

// kindOrder puts sessions in the order of the tools, and people last.
func (v View) kindOrder(kind string) int {
	if at := slices.IndexFunc(v.tools, func(t tool.Tool) bool { return t.Info().ID == kind }); at >= 0 {
		return at
	}
	return len(v.tools)
}
