// Package health tries what a plan can only assume: that the probe runs, that the relay answers
// or could start, that its store can be read, and that running sessions can be reached.
// Nothing in it writes in the home folder, or starts the relay.
package health

import (
	"context"
	"fmt"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/plan"
	"agentrelay.invalid/relay/core/internal/relay/daemon"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/spell"
)

// Relay is a host's built-in relay, as the planner drives and examines it.
type Relay struct {
	host   host.Host
	folder host.Folder
}

// RelayOf returns the relay of the folder that the host's environment names.
func RelayOf(h host.Host) Relay { return Relay{h, host.FolderOf(h)} }

// Running is daemon.Running.
func (r Relay) Running() bool { return daemon.Running(r.folder) }

// Start is daemon.Start.
func (r Relay) Start(ctx context.Context) error { return daemon.Start(ctx, r.host, r.folder) }

// Stop is daemon.Stop.
func (r Relay) Stop(sockets []string) error { return daemon.Stop(r.folder, sockets) }

// Stored is daemon.Stored.
func (r Relay) Stored() (int, []string, error) { return daemon.Stored(r.folder) }

// exam is one look at a relay.
type exam struct {
	Relay
	plan.Checkup
	socket string
}

// Examine says what would keep a message from passing through the relay at socket.
func (r Relay) Examine(socket string) plan.Checkup {
	e := &exam{Relay: r, socket: socket}
	e.checkFiles()
	if len(e.Findings) == 0 { // otherwise the same cause would be named twice
		e.checkRelay()
	}
	e.checkSocketFolder()
	e.checkRoom()
	e.checkPrivacy()
	for _, path := range store.SetAside(e.folder) {
		e.warn("store-set-aside", path, "A damaged message store was set aside here, and its messages are not delivered.",
			fmt.Sprintf("When you no longer need it, run `rm %s`.", spell.Quote(path)))
	}
	return e.Checkup
}

// SetAside lists the damaged stores that repairs have set aside. A file is ours to delete only
// if it still looks like a store.
func (r Relay) SetAside() (ours, unknown []string) {
	for _, path := range store.SetAside(r.folder) {
		if store.Resembles(path) {
			ours = append(ours, path)
		} else {
			unknown = append(unknown, path)
		}
	}
	return ours, unknown
}

func (e *exam) fault(code, path, cause, fix string) {
	e.Findings = append(e.Findings, finding.Finding{Level: finding.Fault, Code: code, Path: path, Cause: cause, Fix: fix})
}

func (e *exam) warn(code, path, cause, fix string) {
	e.Findings = append(e.Findings, finding.Finding{Level: finding.Warning, Code: code, Path: path, Cause: cause, Fix: fix})
}

// moveAway spells the command that renames a file to a name that is free.
func moveAway(path string) string {
	free := path + ".old"
	for n := 2; disk.Exists(free); n++ {
		free = fmt.Sprint(path, ".old-", n)
	}
	return fmt.Sprintf("`mv %s %s`", spell.Quote(path), spell.Quote(free))
}
