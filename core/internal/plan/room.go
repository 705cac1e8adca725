package plan

import (
	"errors"
	"slices"
	"syscall"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/relay/daemon"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/txn"
)

// makeRoom lets an uninstall go on after a full disk has stopped it, by removing early what it
// would remove at its end: first the probe, which `relay init` can put back, then the messages.
// It reports whether it removed anything.
func (p *Plan) makeRoom(watcher Watcher, failed tool.Step, cause error) bool {
	full := errors.Is(cause, syscall.EDQUOT) || errors.Is(cause, syscall.ENOSPC) && disk.IsFull(failed.Path)
	if !full || p.goal.Operation != record.Uninstall {
		return false
	}
	folder := p.home.Folder
	for _, frees := range []func(path string) bool{
		func(path string) bool { return slices.Contains(p.home.Stored.Probes, path) },
		func(path string) bool { return holdsMessages(folder, path) },
	} {
		var early []txn.Change
		for i, step := range p.Tidy {
			if state, _ := disk.Stat(step.Path); state.Kind == disk.File && frees(step.Path) {
				early = append(early, step.Change)
				p.Tidy[i].Op = txn.Discard // which finds nothing left to do
			}
		}
		if len(early) > 0 { // a running relay keeps the space of both
			return daemon.Stop(folder, p.sockets) == nil && txn.Runner{Fault: watcher.Fault}.Finish(early) == nil
		}
	}
	return false
}

func holdsMessages(folder host.Folder, path string) bool {
	return path == folder.Messages() || disk.Within(path, folder.Attachments())
}
