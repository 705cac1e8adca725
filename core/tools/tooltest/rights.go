package tooltest

import (
	"slices"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/testkit"
)

// Mode is one permission mode of a tool.
type Mode struct {
	Name string
	// Enter leaves the signs that the real tool leaves when a conversation changes to this mode.
	Enter  func(id string)
	Rights api.Rights
}

// rights checks a session's rights in each mode, and so also after each change of mode.
func (s Subject) rights(h *Home) {
	window := s.openWindow(h)
	client, err := client.Connect(h.Host, "")
	testkit.Must(h, err)
	awaitAgent := func(what string, matches func(api.Agent) bool) {
		h.Await(what, func() bool {
			agents, err := client.Agents(h.Context())
			testkit.Must(h, err)
			return slices.ContainsFunc(agents, func(agent api.Agent) bool { return agent.Kind == s.ID && matches(agent) })
		})
	}
	window.Show("one")
	awaitAgent("the session to be listed", func(agent api.Agent) bool { return !s.NoSignOfMode || agent.Rights == api.UnknownRights })
	if len(window.Modes) == 0 && !s.NoSignOfMode {
		h.Fatal("its Window needs Modes, or its Subject NoSignOfMode")
	}
	for _, mode := range window.Modes {
		mode.Enter("one")
		awaitAgent("the rights of the mode "+mode.Name, func(agent api.Agent) bool { return agent.Rights == mode.Rights })
	}
}
