package tool

import (
	"context"
	"io"

	"agentrelay.invalid/relay/core/internal/host"
)

// HookRunner is a tool whose hooks run the probe.
type HookRunner interface {
	// Hooks returns the probe's commands for them, by name. A hook has no way to fail, because
	// the tool would show the failure to the person at every run.
	Hooks() map[string]func(HookRun)
}

// HookRun is one run of a hook.
type HookRun struct {
	Host   host.Host
	Folder host.Folder
	Args   []string // after the command's name
	Stdin  io.Reader
	Stdout io.Writer
	// Introduce returns the relay's introduction for the session that runs the hook.
	Introduce func(context.Context) (string, error)
}
