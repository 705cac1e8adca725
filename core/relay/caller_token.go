package relay

import (
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/sys/proc"
)

// tokenFromDaemon returns the token with which a daemon of several sessions started a command, or "". below
// lists the processes from the caller up to the daemon's child.
//
// A command can put any token in its own environment. On Linux the daemon's child is the sandbox's first
// process, which stays outside the sandbox, so the command can neither change that one's nor leave its tree.
func tokenFromDaemon(v roster.View, sessions []*roster.Agent, below []proc.Process) string {
	for _, session := range sessions {
		if session.Inbox != nil && session.Token != "" && len(below) > 0 {
			return below[len(below)-1].Launch().Getenv(v.ToolOf(*session).SessionVariable)
		}
	}
	return ""
}
