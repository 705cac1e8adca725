// Package core sets up, checks and removes the connection between coding agents and Agent Relay.
//
// Data takes one path: [Detect] makes a [Survey]; the survey makes a [Plan]; the plan is shown
// and then applied. Setup, repair, disable and uninstall are all plans. The package prints
// nothing, and knows of its surroundings only what the [Host] says.
package core

import (
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/printable"
	"agentrelay.invalid/relay/core/internal/problem"
)

// Host is the machine and user to work for.
type Host = host.Host

// Error is a failure that names the file, the cause and the next step.
type Error = problem.Error

// AsError returns the Error in err's chain, or wraps err in one that has no hint.
func AsError(err error) *Error { return problem.From(err) }

// Printable escapes every control character, so that one line of outside text cannot drive a terminal.
func Printable(text string) string { return printable.Line(text) }
