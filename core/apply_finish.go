package core

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

const resumeHint = "Every settings file is whole, and no message was deleted. Mend the cause, then run the command again: it picks up from here."

// finish stops the relay if the plan says so, makes the cleanup, and starts the relay again. None of
// that can be undone, and so it cannot be cancelled.
func (p *Plan) finish(ctx context.Context, progress func(Progress)) error {
	folder := p.home.Folder
	restart := p.stopRelay && p.Operation != record.Uninstall && !p.goal.choices.ExternalProbe && daemon.Running(folder)
	if p.stopRelay {
		if err := daemon.Stop(folder, p.sockets); err != nil {
			return problem.New(string(folder), fmt.Errorf("stopping the relay: %w", err), resumeAfter(problem.From(err).Path, err))
		}
	}
	if p.dropLinks {
		logOutOfLinks(folder)
	}
	cleanup, erasures := p.withLatestMessages()
	for _, step := range erasures {
		if !disk.Writable(filepath.Dir(step.Path)) {
			return stoppedAt(step.Path, fs.ErrPermission)
		}
	}
	cleanup = slices.Concat(discards(renamedForDeletion(p.steps)), cleanup)
	if failure := p.runner(progress, len(p.steps), cleanup).Finish(changes(cleanup)); failure != nil {
		if !slices.ContainsFunc(erasures, isRemoved) {
			return stoppedAt(cleanup[failure.Index].Path, failure)
		}
		p.reportLeftovers(cleanup[failure.Index:], failure)
	}
	if restart {
		_ = daemon.Start(context.WithoutCancel(ctx), p.home.Host, folder) // else the next message starts it
	}
	return nil
}

// withLatestMessages returns the cleanup, extended to whatever the relay has stored since the
// preview, and those of its steps that delete messages.
func (p *Plan) withLatestMessages() (cleanup, erasures []tool.Step) {
	if p.dropMessages {
		_, stored, _ := daemon.Stored(p.home.Folder)
		erasures = discards(storeFirst(p.home.Folder, stored))
	}
	cleanup = slices.Insert(slices.Clone(p.cleanup), p.erasuresFrom, erasures...)
	erasures = slices.Concat(erasures, p.cleanup[p.erasuresFrom:p.erasuresTo])
	return cleanup, slices.DeleteFunc(erasures, isRemoved)
}

// reportLeftovers ends a run that meets a failure after it has deleted messages. relay is
// uninstalled by then, so the run has succeeded, and it says what stays of relay's folder.
func (p *Plan) reportLeftovers(rest []tool.Step, cause error) {
	stays := func(step tool.Step) bool {
		return slices.ContainsFunc(rest, func(left tool.Step) bool { return left.Path == step.Path }) && !isRemoved(step)
	}
	p.cleanup = slices.DeleteFunc(slices.Clone(p.cleanup), func(step tool.Step) bool { return step.Op != txn.Write && stays(step) })
	p.Reports = append(p.Reports, tool.Report{
		Tool: ownTool, Title: "relay", Path: string(p.home.Folder), Outcome: tool.Kept, Summary: "some files may stay",
		Findings: []problem.Finding{{
			Level: problem.Warning, Code: "files-left", Path: rest[0].Path,
			Cause: fmt.Sprintf("Removing relay's last files stopped here: %v.", systemError(cause)),
			Hint:  "Mend the cause, then run `relay uninstall` again.",
		}},
	})
}

// isRemoved reports whether the path that a step removes is gone.
func isRemoved(removal tool.Step) bool {
	state, err := disk.Stat(removal.Path)
	return err == nil && !state.Exists()
}

// stoppedAt is the error of a cleanup that failed. It does not wrap the cause, because
// a caller must not take this for a run that changed nothing.
func stoppedAt(path string, cause error) error {
	return problem.New(path, errors.New(systemError(cause).Error()), resumeAfter(path, cause))
}

// resumeAfter is resumeHint, with the command to run if a folder's mode has kept path from being removed.
func resumeAfter(path string, cause error) string {
	if path == "" || !errors.Is(cause, fs.ErrPermission) {
		return resumeHint
	}
	return "Every settings file is whole, and no message was deleted. Run `chmod u+rwx " + grant.Quote(filepath.Dir(path)) +
		"`, then run the command again: it picks up from here."
}
