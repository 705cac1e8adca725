// Package health tries what a plan can only assume: that the probe runs, that the relay answers
// or could start, that its store can be read, and that running sessions can be reached.
// Nothing in it writes in the home folder, or starts the relay.
package health

import (
	"fmt"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
)

// Checkup is what is wrong with the built-in relay, and what a setup can do about it.
type Checkup struct {
	Findings problem.Findings
	Replace  bool   // the running relay has to make way for a new one
	Aside    string // where the store has to go, if it is damaged
}

// exam is one look at a relay.
type exam struct {
	Checkup
	host   host.Host
	folder host.Folder
	socket string
}

// Examine says what would keep a message from passing through the folder's relay at socket.
func Examine(h host.Host, folder host.Folder, socket string) Checkup {
	e := &exam{host: h, folder: folder, socket: socket}
	e.checkFiles()
	if len(e.Findings) == 0 { // otherwise the same cause would be named twice
		e.checkRelay()
	}
	e.checkSocketFolder()
	e.checkRoom()
	e.checkSize()
	e.checkPrivacy()
	for _, path := range store.SetAside(e.folder) {
		e.Findings.Warn("store-set-aside", path, "A damaged message store was set aside here, and its messages are not delivered.",
			fmt.Sprintf("When you no longer need it, run `rm %s`.", grant.Quote(path)))
	}
	return e.Checkup
}

// moveAway spells the command that renames a file to a name that is free.
func moveAway(path string) string {
	free := path + ".old"
	for n := 2; disk.Exists(free); n++ {
		free = fmt.Sprint(path, ".old-", n)
	}
	return fmt.Sprintf("`mv %s %s`", grant.Quote(path), grant.Quote(free))
}
