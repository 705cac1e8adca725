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
func (p *Plan) retryWithRoom(ctx context.Context, progress func(Progress), failure *txn.Failure) ([]tool.Step, *txn.Failure) {
	if p.Operation != record.Uninstall || failure.RollBack != nil || !isFull(p.steps[failure.Index].Path, failure) {
		return p.steps, failure
	}
	at := slices.IndexFunc(p.cleanup, func(step tool.Step) bool { return p.freesRoom(step) && isFull(step.Path, failure) })
	if at < 0 {
		return p.steps, failure
	}
	removal := p.cleanup[at]
	var err error
	removal.Before, err = disk.Load(removal.Path, maxProbe) // a roll-back needs its bytes
	// A running relay would keep the probe's space in use.
	if err != nil || !disk.Holds(removal.Path, p.cleanup[at].Before) || daemon.Stop(p.home.Folder, p.sockets) != nil {
		return p.steps, failure
	}
	steps := slices.Insert(slices.Clone(p.steps), 0, removal)
	if failure = p.runner(progress, 0, steps).Apply(ctx, undoable(steps)); failure == nil {
		p.cleanup = slices.Clone(p.cleanup)
		p.cleanup[at].Op = txn.Discard // the probe is gone already, which a Discard accepts
	}
	return steps, failure
}

// freesRoom reports whether a step removes a probe whose space nothing else keeps in use.
func (p *Plan) freesRoom(step tool.Step) bool {
	isProbe := step.Op == txn.Delete && slices.Contains(p.home.stored.Probes, step.Path)
	return isProbe && step.Before.HardLinks == 1 && !disk.SameFile(step.Path, p.home.Host.Executable)
}

// isFull reports whether a failure came from a lack of room that applies to path.
func isFull(path string, cause error) bool {
	return errors.Is(cause, syscall.EDQUOT) || errors.Is(cause, syscall.ENOSPC) && disk.IsFull(path)
}
