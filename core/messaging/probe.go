// Package messaging is the built-in relay's two front doors: the probe that sessions run, and
// the client that people's commands use.
package messaging

import (
	"context"
	"io"
	"os/signal"
	"syscall"

	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/probe"
	"agentrelay.invalid/relay/core/internal/relay/daemon"
	"agentrelay.invalid/relay/core/internal/relay/server"
)

// Probe runs `agent-relay-probe relay ARGS…` and returns its exit status.
func Probe(h host.Host, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	return probe.Probe{Host: h, Stdin: stdin, Stdout: stdout, Stderr: stderr, Serve: serve}.Run(args)
}

func serve(h host.Host, folder host.Folder) error {
	daemon.Isolate()
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	return server.Serve(ctx, h, folder)
}
