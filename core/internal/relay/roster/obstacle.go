package roster

import (
	"fmt"

	"agentrelay.invalid/relay/core/internal/tool"
)

// Obstacle returns what keeps messages from a member, with a Cause that names the member. It
// reads a session's settings once for each view, however many messages ask.
func (v View) Obstacle(m Member) tool.Obstacle {
	if known, ok := v.obstacles.Load(m.ID); ok {
		return known.(tool.Obstacle)
	}
	var found tool.Obstacle
	if m.Inbox != nil {
		found = m.Inbox.Obstacle(v.setup.config.Host)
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

// Notice says what keeps messages from a member and what to do, or returns "".
func (v View) Notice(m Member) string {
	obstacle := v.Obstacle(m)
	if obstacle.Cause == "" {
		return ""
	}
	return obstacle.Cause + ". " + obstacle.Fix
}
