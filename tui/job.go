package tui

import "agentrelay.invalid/relay/core"

// Job is what a command asks for.
type Job = core.Job
