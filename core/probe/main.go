package probe

import (
	"context"
	"io"
	"os/signal"
	"syscall"

	"agentrelay.invalid/relay/core/relay"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools"
)

// Main runs `agent-relay-probe relay ARGS…` and returns its exit status.
func Main(h host.Host, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	return Probe{Host: h, Stdin: stdin, Stdout: stdout, Stderr: stderr, Serve: serve}.Run(args)
}

func serve(h host.Host, folder host.Folder) error {
	daemon.Isolate()
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	return relay.Serve(ctx, h, folder, tools.All)
}
