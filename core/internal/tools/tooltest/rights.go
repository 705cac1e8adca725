package tooltest

import (
	"slices"

	"agentrelay.invalid/relay/core/internal/relay/wire"
	"agentrelay.invalid/relay/core/internal/testkit"
	"agentrelay.invalid/relay/core/messaging"
)

// Mode is one permission mode of a tool.
type Mode struct {
	Name string
	// Enter leaves the signs that the real tool leaves when a conversation changes to this mode.
	Enter  func(id string)
	Rights wire.Rights
}

// rights checks the class of a session in each mode, and so also after each change of mode.
func (s Subject) rights(h *Home) {
	window := s.openWindow(h)
	client, err := messaging.Connect(h.Host, "")
	testkit.Must(h, err)
	awaitAgent := func(what string, matches func(messaging.Agent) bool) {
		h.Await(what, func() bool {
			agents, err := client.Agents(h.Context())
			testkit.Must(h, err)
			return slices.ContainsFunc(agents, func(agent messaging.Agent) bool { return agent.Kind == s.ID && matches(agent) })
		})
	}
	window.Show("one")
	awaitAgent("the session to be listed", func(agent messaging.Agent) bool { return !s.NoSignOfMode || agent.Rights == wire.UnknownRights })
	if len(window.Modes) == 0 && !s.NoSignOfMode {
		h.Fatal("its Window needs Modes, or its Subject NoSignOfMode")
	}
	for _, mode := range window.Modes {
		mode.Enter("one")
		awaitAgent("the rights of the mode "+mode.Name, func(agent messaging.Agent) bool { return agent.Rights == mode.Rights })
	}
}
