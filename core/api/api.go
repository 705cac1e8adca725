// Package api defines what crosses the relay's socket, as JSON over HTTP, and how to make one
// request there. Read message.go and agent.go for the main types, and endpoint.go for requests.
package api

import (
	"agentrelay.invalid/relay/core/sys/problem"
)

// The headers that say who is calling. No argument of the probe can set a header, so a session
// cannot pass for a person.
const (
	HeaderAs      = "Relay-As"       // the name that a person chose with --as
	HeaderUser    = "Relay-User"     // the person's login name, used without --as
	HeaderSession = "Relay-Session"  // each session token in the environment
	HeaderFolder  = "Relay-Folder"   // where the command runs
	HeaderGitHook = "Relay-Git-Hook" // set if git started it
	HeaderWaits   = "Relay-Waits"    // the sender is going to wait for the reply
	HeaderAside   = "Relay-Aside"    // the message is one of a broadcast, so it answers no question

	// SessionVariable tells apart the sessions of one process. A plugin sets it.
	SessionVariable = "AGENT_RELAY_SESSION"
)

// Answer is the JSON body of every response but a stream: Data if OK is set, and otherwise Error.
type Answer[T any] struct {
	OK    bool           `json:"ok"`
	Data  T              `json:"data,omitempty"`
	Error *problem.Error `json:"error,omitempty"`
}
