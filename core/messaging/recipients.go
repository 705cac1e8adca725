package messaging

import (
	"errors"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

const (
	// Person is the Kind of an agent that is no session.
	Person = wire.Person
	// Everyone is the address of every running session.
	Everyone = "@all"
)

// Recipients returns the names in a comma-separated list, each agent once. Everyone stands for
// the sessions among agents, but for the one that asks and any that cannot be reached.
func Recipients(list string, agents []Agent) ([]string, error) {
	var names []string
	add := func(name string) {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for given := range strings.SplitSeq(strings.ToLower(list), ",") {
		given = strings.TrimSpace(given)
		if given != Everyone {
			add(mainName(strings.TrimPrefix(given, "@"), agents))
			continue
		}
		for _, agent := range agents {
			if agent.Kind != Person && !agent.Self && !agent.NoInbox && agent.Link == "" {
				add(agent.Name)
			}
		}
	}
	if len(names) == 0 {
		return nil, &problem.Error{Code: "no_recipient", Cause: errors.New("there is no session to send it to"), Hint: "`relay agents` lists who can be messaged."}
	}
	return names, nil
}

// mainName leaves an alias that several agents share for the relay to refuse.
func mainName(name string, agents []Agent) string {
	var holders []string
	for _, agent := range agents {
		if agent.Name == name || agent.Address == name || slices.Contains(agent.Aliases.List(), name) {
			holders = append(holders, agent.Name)
		}
	}
	if len(holders) == 1 {
		return holders[0]
	}
	return name
}
