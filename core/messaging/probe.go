// Package messaging is the built-in relay's two front doors: the probe that sessions run, and
// the client that people's commands use.
package messaging

import (
	"errors"
	"io"

	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/layout"
	"agentrelay.invalid/relay/core/internal/probe"
)

// Probe runs `agent-relay-probe relay ARGS…` and returns its exit status.
func Probe(h host.Host, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	serve := func(host.Host, layout.Folder) error { return errors.ErrUnsupported }
	return probe.Probe{Host: h, Stdin: stdin, Stdout: stdout, Stderr: stderr, Serve: serve}.Run(args)
}
