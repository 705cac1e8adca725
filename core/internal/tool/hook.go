package tool

import (
	"io"

	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

// HookRunner is a tool whose hooks run the probe.
type HookRunner interface {
	// Hooks returns the probe's commands for them, by name. A name is the tool's id and words that
	// end in "-hook", and in "-reply-hook" for the one that allows our commands. A hook has no way
	// to fail, because the tool would show the failure to the person at every run.
	Hooks() map[string]func(HookRun)
}

// HookRun is one run of a hook. Its calls to the relay give "" if the relay does not answer soon.
type HookRun struct {
	Host   host.Host
	Folder host.Folder
	Args   []string // after the command's name
	Stdin  io.Reader
	Stdout io.Writer

	// Introduce returns the relay's introduction for a session that the tool's Finder knows.
	Introduce func() string
	// Report is for a tool that has only hooks. It tells the relay of the session, and returns the
	// text for its model: an introduction if the session is new, and any pointers that it collects.
	Report func(wire.HookReport) string
}
