package client

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/problem"
)

// Recipients is RecipientsFrom for the agents as they are now, and the folder that the command runs in.
func (c *Client) Recipients(ctx context.Context, list string) ([]string, error) {
	agents, err := c.Agents(ctx)
	if err != nil {
		return nil, err
	}
	return RecipientsFrom(c.host.WorkDir, list, agents)
}

// RecipientsFrom returns the names in a comma-separated list of addresses, each agent once. @all,
// @all@LINK and @repo stand for sessions among agents, except the session that asks and any that
// cannot be reached. @repo is the repository that holds folder.
func RecipientsFrom(folder, list string, agents []api.Agent) ([]string, error) {
	groups := api.Groups{Folder: folder, AllowAll: true}
	for _, agent := range agents {
		groups.RepoIsName = groups.RepoIsName || "@"+agent.Name == api.Repository
		if isOtherSession(agent) {
			groups.Sessions = append(groups.Sessions, api.GroupSession{Name: agent.Name, Folder: agent.Folder, Link: agent.Link})
		}
	}
	// SplitAddresses returns a list of only commas and spaces whole, so those are trimmed first.
	list = strings.TrimFunc(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	targets, _ := groups.Expand(api.SplitAddresses(list))
	var names []string
	for _, target := range targets {
		names = record.Union(names, mainName(strings.TrimPrefix(strings.ToLower(target.Address), "@"), agents))
	}
	names = record.Without(names, "")
	if len(names) == 0 {
		return nil, problem.Coded("no_recipient", "there is no session to send it to", "`relay agents` lists who can be messaged.")
	}
	return names, nil
}

func isOtherSession(agent api.Agent) bool {
	return agent.Kind != api.Person && !agent.Self && !agent.NoInbox
}

// mainName returns the name of the agent that has a name, address or alias. An alias that several
// agents share is returned unchanged, so that the relay refuses it as ambiguous.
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
