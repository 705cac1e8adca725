package roster

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/git"
	"agentrelay.invalid/relay/core/tools/tool"
)

// List returns who can be messaged: sessions by tool, then people, and then the same for each link.
// It takes the unanswered questions by recipient.
func (r *Roster) List(v View, owed map[string][]store.Delivery) ([]api.Agent, error) {
	list := []api.Agent{}
	for _, a := range v.listed(owed) {
		unread, err := r.config.Store.CountUnread(a.ID)
		if err != nil {
			return nil, err
		}
		if a.IsAway() && unread == 0 && len(owed[a.ID]) == 0 {
			continue
		}
		agent := api.Agent{Name: a.Name, Address: api.AddressOf(a.Name), Kind: a.Kind, Status: api.StatusAvailable, Unread: unread}
		if a.Link() != "" { // this is what the other machine claims, and its folder is not one of ours
			agent.Link = a.Link()
			agent.Kind = a.ClaimedKind
			agent.Status = cmp.Or(a.Status, api.StatusOffline)
			agent.FolderThere = a.FolderThere
			agent.Paused = a.PausedThere
			agent.Supervised = a.Supervised
		} else if a.IsSession() {
			agent.Status = cmp.Or(a.Status, api.StatusIdle)
			agent.Folder = a.CurrentFolder()
			agent.Branch = git.Branch(agent.Folder)
			agent.Login = a.Login
			agent.Pane = a.Pane
			agent.Aliases = v.aliases(a)
			agent.NoInbox = a.Unreachable.Cause != ""
			agent.Notice = v.WhyHeld(*a, "")
			agent.Paused = a.Paused
		}
		if a.Status == api.StatusWaiting {
			agent.WaitingSince = a.StatusSince.UTC()
		}
		agent.Rights = a.Rights
		agent.CannotBeWoken = a.Live && v.CannotBeWoken(*a)
		if !a.Live {
			agent.Status = api.StatusEnded
			agent.NoInbox = true
		}
		agent.Owes, agent.OwesSince = v.askers(v.owedUnder(a, owed))
		list = append(list, agent)
	}
	slices.SortFunc(list, func(a, b api.Agent) int {
		return cmp.Or(cmp.Compare(a.Link, b.Link), cmp.Compare(v.kindOrder(a.Kind), v.kindOrder(b.Kind)), cmp.Compare(a.Name, b.Name))
	})
	return list, nil
}

// listed returns one agent for each name: its running holder, or else the last that ended owing an answer.
func (v View) listed(owed map[string][]store.Delivery) []*Agent {
	byName := map[string]*Agent{}
	for _, a := range v.where(func(a *Agent) bool { return a.Live || len(owed[a.ID]) > 0 }) {
		if other := byName[a.Name]; other == nil || !other.Live && (a.Live || a.Seen.After(other.Seen)) {
			byName[a.Name] = a
		}
	}
	return slices.Collect(maps.Values(byName))
}

// owedUnder returns the questions for an agent's row. The row of an ended session stands for all that
// ended under its name, but a running session owes nothing for them.
func (v View) owedUnder(a *Agent, owed map[string][]store.Delivery) (questions []store.Delivery) {
	if a.Live {
		return owed[a.ID]
	}
	for _, id := range v.IDsNamed(a.Name) {
		questions = append(questions, owed[id]...)
	}
	return questions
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
