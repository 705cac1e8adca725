package probe

import (
	"context"
	"os/signal"
	"syscall"

	"agentrelay.invalid/relay/core/relay"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools"
)

// serve runs the built-in relay in this process, until the relay stops or a signal ends it.
func serve(h host.Host, folder host.Folder) error {
	daemon.Isolate()
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	return relay.Serve(ctx, h, folder, tools.All)
}
