// Package api defines what crosses the relay's socket, as JSON over HTTP, and how to make one
// request there. Read message.go and agent.go for the main types, and endpoint.go for requests.
package api

import (
	"agentrelay.invalid/relay/core/sys/problem"
)

// Who is asking travels in headers, which no argument of the probe can set.
const (
	HeaderAs      = "Relay-As"       // the name that a person chose
	HeaderUser    = "Relay-User"     // the name to go by otherwise
	HeaderSession = "Relay-Session"  // each session token in the environment
	HeaderFolder  = "Relay-Folder"   // where the command runs
	HeaderGitHook = "Relay-Git-Hook" // set if git started it
	HeaderAside   = "Relay-Aside"    // the message is one of a broadcast, so it answers no question

	// SessionVariable tells apart the sessions of one process. A plugin sets it.
	SessionVariable = "AGENT_RELAY_SESSION"
)

// Answer wraps everything that the relay says.
type Answer[T any] struct {
	OK    bool           `json:"ok"`
	Data  T              `json:"data,omitempty"`
	Error *problem.Error `json:"error,omitempty"`
}
