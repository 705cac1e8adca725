// Package health tests what a plan can only assume: that the probe runs, that the relay answers
// or could start, that its store can be read, and that running sessions can be reached.
// Nothing in it writes in the home folder, or starts the relay. Read Examine, in health.go, first.
package health

import (
	"fmt"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
)

// Checkup is what is wrong with the built-in relay, and what a setup can do about it.
type Checkup struct {
	Findings     problem.Findings
	ReplaceRelay bool   // the running relay must be stopped, and a new one started
	MoveStoreTo  string // where to set the store aside, if it is damaged
}

// exam collects the findings of one call of Examine.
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
	e.checkFreeSpace()
	e.checkStoreSize()
	e.checkPrivacy()
	e.checkSetAside()
	return e.Checkup
}

// moveAwayCommand returns the command that renames a file to a name that is free.
func moveAwayCommand(path string) string {
	free := path + ".old"
	for n := 2; disk.Exists(free); n++ {
		free = fmt.Sprint(path, ".old-", n)
	}
	return fmt.Sprintf("`mv %s %s`", grant.Quote(path), grant.Quote(free))
}
