package roster

import (
	"fmt"

	"agentrelay.invalid/relay/core/tools/tool"
)

// Obstacle returns what keeps messages from a member, with a Cause that names the member. It
// reads a session's settings once for each view, however many messages ask.
func (v View) Obstacle(m Agent) tool.Obstacle {
	if known, ok := v.obstacles.Load(m.ID); ok {
		return known.(tool.Obstacle)
	}
	var found tool.Obstacle
	if m.Inbox != nil {
		found = m.Inbox.Obstacle(v.setup.host)
	}
	effect := "holds messages until they are approved in that session"
	switch {
	case m.Unreachable.Cause != "":
		found = m.Unreachable
		found.Refuses = true
		effect = "cannot be reached"
	case found.Refuses:
		effect = "refuses messages"
	}
	if found.Cause != "" {
		found.Cause = fmt.Sprintf("@%s %s: %s", m.Name, effect, found.Cause)
	}
	v.obstacles.Store(m.ID, found)
	return found
}

// Notice says what keeps a sender's messages from a member and what to do, or returns "".
func (v View) Notice(m Agent, sender string) string {
	switch obstacle := v.Obstacle(m); {
	case m.Paused:
		return fmt.Sprintf("@%s is paused. Its messages wait until a person runs `relay resume %[1]s`.", m.Name)
	case obstacle.Cause != "":
		return obstacle.Cause + ". " + obstacle.Hint
	case v.Holds(m, sender):
		return fmt.Sprintf("@%s was interrupted by its user. Messages from sessions wait until they type there, or run `relay resume %[1]s`.", m.Name)
	}
	return ""
}
