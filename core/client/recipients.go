package client

import (
	"context"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/git"
	"agentrelay.invalid/relay/core/sys/problem"
)

const (
	// Everyone is the address of every running session.
	Everyone = "@all"
)

// Recipients returns the names in a comma-separated list, each agent once. Everyone stands for
// the sessions among agents, but for the one that asks and any that cannot be reached.
func Recipients(list string, agents []api.Agent) ([]string, error) {
	var names []string
	for given := range strings.SplitSeq(strings.ToLower(list), ",") {
		given = strings.TrimSpace(given)
		if given != Everyone {
			names = record.Union(names, mainName(strings.TrimPrefix(given, "@"), agents))
			continue
		}
		for _, agent := range agents {
			if isOtherSession(agent) {
				names = record.Union(names, agent.Name)
			}
		}
	}
	names = record.Without(names, "")
	if len(names) == 0 {
		return nil, problem.Coded("no_recipient", "there is no session to send it to", "`relay agents` lists who can be messaged.")
	}
	return names, nil
}

// Recipients is RecipientsFrom for the agents as they are now, and the folder that the command runs in.
func (c *Client) Recipients(ctx context.Context, list string) ([]string, error) {
	agents, err := c.Agents(ctx)
	if err != nil {
		return nil, err
	}
	return RecipientsFrom(c.host.WorkDir, list, agents)
}

// RecipientsFrom is Recipients with Repository too, which is that of a folder.
func RecipientsFrom(folder, list string, agents []api.Agent) ([]string, error) {
	var expanded []string
	for _, typed := range api.SplitAddresses(list) {
		isName := slices.ContainsFunc(agents, func(agent api.Agent) bool { return "@"+agent.Name == api.Repository })
		if isName || !strings.EqualFold(typed, api.Repository) {
			expanded = append(expanded, typed)
			continue
		}
		for _, agent := range agents {
			if isOtherSession(agent) && git.SameRepository(folder, agent.Folder) {
				expanded = append(expanded, agent.Name)
			}
		}
	}
	return Recipients(strings.Join(expanded, ","), agents)
}

// IsGroup reports whether an address may stand for several agents.
func IsGroup(to string) bool {
	return strings.Contains(to, ",") || strings.EqualFold(to, Everyone) || strings.EqualFold(to, api.Repository)
}

func isOtherSession(agent api.Agent) bool {
	return agent.Kind != api.Person && !agent.Self && !agent.NoInbox && agent.Link == ""
}

// mainName leaves an alias that several agents share for the relay to refuse.
func mainName(name string, agents []api.Agent) string {
	var holders []string
	for _, agent := range agents {
		if agent.Name == name || agent.Address == name || slices.Contains(agent.Aliases, name) {
			holders = append(holders, agent.Name)
		}
	}
	if len(holders) == 1 {
		return holders[0]
	}
	return name
}
