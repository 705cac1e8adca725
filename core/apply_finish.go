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

// finish makes the changes that cannot be undone, and so cannot be cancelled.
func (p *stepList) finish(ctx context.Context, watcher watcher) error {
	folder := p.home.Folder
	restart := p.stopRelay && p.goal.Operation == record.Setup && !p.goal.Choices.ExternalProbe && daemon.Running(folder)
	if p.stopRelay {
		if err := daemon.Stop(folder, p.sockets); err != nil {
			return problem.New(string(folder), fmt.Errorf("stopping the relay: %w", err), resumeAfter(problem.From(err).Path, err))
		}
	}
	if p.dropLinks {
		logOutOfLinks(folder)
	}
	tidy, erasures := p.withLatestMessages()
	for _, step := range erasures {
		if !disk.Writable(filepath.Dir(step.Path)) {
			return stoppedAt(step.Path, fs.ErrPermission)
		}
	}
	tidy = slices.Concat(discards(parked(p.Steps)), tidy)
	if failure := p.runner(watcher, len(p.Steps), tidy).Finish(changes(tidy)); failure != nil {
		if !slices.ContainsFunc(erasures, isDone) {
			return stoppedAt(tidy[failure.Index].Path, failure)
		}
		p.reportLeftovers(tidy[failure.Index:], failure)
	}
	if restart {
		_ = daemon.Start(context.WithoutCancel(ctx), p.home.Host, folder) // else the next message starts it
	}
	return nil
}

// withLatestMessages returns the tidying, with whatever the relay has stored since the preview,
// and those of its steps that delete messages.
func (p *stepList) withLatestMessages() (tidy, erasures []tool.Step) {
	if p.dropMessages {
		_, stored, _ := daemon.Stored(p.home.Folder)
		erasures = discards(storeFirst(p.home.Folder, stored))
	}
	tidy = slices.Insert(slices.Clone(p.Tidy), p.erasuresFrom, erasures...)
	erasures = slices.Concat(erasures, p.Tidy[p.erasuresFrom:p.erasuresTo])
	return tidy, slices.DeleteFunc(erasures, isDone)
}

// reportLeftovers ends a run that meets a failure after it has deleted messages. relay is
// uninstalled by then, so the run has succeeded, and it says what stays of relay's folder.
func (p *stepList) reportLeftovers(rest []tool.Step, cause error) {
	stays := func(step tool.Step) bool {
		return slices.ContainsFunc(rest, func(left tool.Step) bool { return left.Path == step.Path }) && !isDone(step)
	}
	p.Tidy = slices.DeleteFunc(slices.Clone(p.Tidy), func(step tool.Step) bool { return step.Op != txn.Write && stays(step) })
	p.Reports = append(p.Reports, tool.Report{
		Tool: ownTool, Title: "relay", Path: string(p.home.Folder), Outcome: tool.Kept, Summary: "some files may stay",
		Findings: []problem.Finding{{
			Level: problem.Warning, Code: "files-left", Path: rest[0].Path,
			Cause: fmt.Sprintf("Removing relay's last files stopped here: %v.", reason(cause)),
			Hint:  "Mend the cause, then run `relay uninstall` again.",
		}},
	})
}

// isDone reports whether the path that a step removes is gone.
func isDone(removal tool.Step) bool {
	state, err := disk.Stat(removal.Path)
	return err == nil && !state.Exists()
}

// stoppedAt does not wrap the cause: a caller must not take this for a run that changed nothing.
func stoppedAt(path string, cause error) error {
	return problem.New(path, errors.New(reason(cause).Error()), resumeAfter(path, cause))
}

// resumeAfter is resumeHint, with the cure where a folder's mode has kept path from being removed.
func resumeAfter(path string, cause error) string {
	if path == "" || !errors.Is(cause, fs.ErrPermission) {
		return resumeHint
	}
	return "Every settings file is whole, and no message was deleted. Run `chmod u+rwx " + grant.Quote(filepath.Dir(path)) +
		"`, then run the command again: it picks up from here."
}
