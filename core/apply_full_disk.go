package core

import (
	"context"
	"errors"
	"slices"
	"syscall"

	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/tools/tool"
)

// retryWithRoom lets an uninstall go on after a full disk has stopped it. It runs the steps
// again with the probe's removal first, where a roll-back undoes it like any other step.
// It returns the steps that ran last, with their failure.
func (p *stepList) retryWithRoom(ctx context.Context, watcher watcher, failure *txn.Failure) ([]tool.Step, *txn.Failure) {
	if p.goal.Operation != record.Uninstall || failure.RollBack != nil || !isFull(p.Steps[failure.Index].Path, failure) {
		return p.Steps, failure
	}
	at := slices.IndexFunc(p.Tidy, func(step tool.Step) bool { return p.freesRoom(step) && isFull(step.Path, failure) })
	if at < 0 {
		return p.Steps, failure
	}
	removal := p.Tidy[at]
	var err error
	removal.Before, err = disk.Load(removal.Path, maxProbe) // a roll-back needs its bytes
	// A running relay would keep the probe's space in use.
	if err != nil || !disk.Holds(removal.Path, p.Tidy[at].Before) || daemon.Stop(p.home.Folder, p.sockets) != nil {
		return p.Steps, failure
	}
	steps := slices.Insert(slices.Clone(p.Steps), 0, removal)
	if failure = p.runner(watcher, 0, steps).Apply(ctx, undoable(steps)); failure == nil {
		p.Tidy[at].Op = txn.Discard // which finds nothing left to do
	}
	return steps, failure
}

// freesRoom reports whether a step removes a probe whose space nothing else keeps in use.
func (p *stepList) freesRoom(step tool.Step) bool {
	isProbe := step.Op == txn.Delete && slices.Contains(p.home.Stored.Probes, step.Path)
	return isProbe && step.Before.Names == 1 && !disk.SameFile(step.Path, p.home.Host.Executable)
}

// isFull reports whether a failure came from a lack of room that applies to path.
func isFull(path string, cause error) bool {
	return errors.Is(cause, syscall.EDQUOT) || errors.Is(cause, syscall.ENOSPC) && disk.IsFull(path)
}
