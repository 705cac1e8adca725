package daemon

import (
	"context"

	"agentrelay.invalid/relay/core/internal/host"
)

// Control is a host's relay, as the planner drives it.
type Control struct{ Host host.Host }

func (c Control) folder() host.Folder { return host.FolderOf(c.Host) }

// Running is the package's Running.
func (c Control) Running() bool { return Running(c.folder()) }

// Start is the package's Start.
func (c Control) Start(ctx context.Context) error { return Start(ctx, c.Host, c.folder()) }

// Stop is the package's Stop.
func (c Control) Stop(sockets []string) error { return Stop(c.folder(), sockets) }

// Stored is the package's Stored.
func (c Control) Stored() (int, []string, error) { return Stored(c.folder()) }
