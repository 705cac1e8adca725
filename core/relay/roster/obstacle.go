package roster

import (
	"fmt"

	"agentrelay.invalid/relay/core/tools/tool"
)

// Obstacle returns what keeps messages from an agent, with a Cause that names the agent. It
// reads a session's settings once for each view, however many messages ask.
func (v View) Obstacle(a Agent) tool.Obstacle {
	if known, ok := v.obstacles.Load(a.ID); ok {
		return known.(tool.Obstacle)
	}
	var found tool.Obstacle
	if a.Inbox != nil {
		found = a.Inbox.Obstacle(v.setup.host)
	}
	effect := "holds messages until they are approved in that session"
	switch {
	case a.Unreachable.Cause != "":
		found = a.Unreachable
		found.Refuses = true
		effect = "cannot be reached"
	case found.Refuses:
		effect = "refuses messages"
	}
	if found.Cause != "" {
		found.Cause = fmt.Sprintf("@%s %s: %s", a.Name, effect, found.Cause)
	}
	v.obstacles.Store(a.ID, found)
	return found
}

// WhyHeld says in a sentence what keeps a sender's messages from an agent, and what to do: a pause,
// an obstacle or an interrupted turn. It returns "" if nothing does.
func (v View) WhyHeld(a Agent, sender string) string {
	switch obstacle := v.Obstacle(a); {
	case a.Paused:
		return fmt.Sprintf("@%s is paused. Its messages wait until a person runs `relay resume %[1]s`.", a.Name)
	case obstacle.Cause != "":
		return obstacle.Cause + ". " + obstacle.Hint
	case v.IsHolding(a, sender):
		return fmt.Sprintf("@%s was interrupted by its user. Messages from sessions wait until they type there, or run `relay resume %[1]s`.", a.Name)
	}
	return ""
}
