package core

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"

	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// watcher follows a plan being applied. Either function may be nil.
type watcher struct {
	Progress func(done, total int, path string)
	Fault    func(op, path string) error // see txn.Runner
}

// Apply carries the plan out under the lock, and returns the plan as carried out: when one
// tool's write fails, that tool is rolled back and reported, and the others stand.
//
// With an error that wraps txn.ErrChanged or the context's, nothing has been changed.
func (p *stepList) Apply(ctx context.Context, watcher watcher) (*stepList, error) {
	unlock, err := txn.Lock(ctx, p.home.Host.Home())
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := p.Check(); err != nil {
		return nil, err
	}
	return p.apply(ctx, watcher)
}

// Check returns an error that wraps txn.ErrChanged if anything that the planner read has changed.
func (p *stepList) Check() error {
	if path := p.home.View.Changed(); path != "" {
		return changed(path)
	}
	return nil
}

func (p *stepList) apply(ctx context.Context, watcher watcher) (*stepList, error) {
	steps := p.Steps
	failure := p.runner(watcher, 0, steps).Apply(ctx, undoable(steps))
	if failure != nil {
		steps, failure = p.retryWithRoom(ctx, watcher, failure)
	}
	if failure == nil {
		return p, p.finish(ctx, watcher)
	}
	step := steps[failure.Index]
	switch {
	case failure.RollBack != nil:
		// Neither error is wrapped: a caller must not take this for a run that changed nothing.
		cause := fmt.Sprintf("%v, and the earlier steps could not all be undone (%v)", reason(failure), reason(failure.RollBack))
		return nil, problem.New(step.Path, errors.New(cause), resumeHint)
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(failure, txn.ErrChanged):
		return nil, changed(step.Path)
	case step.Tool == "":
		return nil, problem.New(step.Path, reason(failure), "Nothing was changed. Check the free space and the permissions there, then run the command again.")
	}
	return p.applyWithout(ctx, watcher, step, failure)
}

// applyWithout goes on after one tool's failure. Planning from the same view gives the other
// tools exactly the changes that the preview showed.
func (p *stepList) applyWithout(ctx context.Context, watcher watcher, failed tool.Step, cause error) (*stepList, error) {
	goal := p.goal
	goal.Partial = true
	goal.Tools = slices.DeleteFunc(slices.Clone(goal.Tools), func(t tool.Tool) bool { return t.Info().ID == failed.Tool })
	rest, err := buildSteps(p.home, goal)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(rest.Steps, func(step tool.Step) bool { return step.Tool != "" }) {
		rest, err = rest.apply(ctx, watcher)
	} else {
		rest.Steps, rest.Tidy = nil, nil
		rest.Reports = slices.DeleteFunc(rest.Reports, func(r tool.Report) bool { return r.Tool == ownTool })
	}
	if err != nil {
		return nil, err
	}

	var reports []tool.Report
	blame := problem.New(failed.Path, reason(cause), "Check the free space and the permissions there, then run the command again.")
	for _, report := range p.Reports {
		if report.Tool != failed.Tool {
			continue
		}
		if report.Outcome != tool.Refused {
			report = tool.Report{Tool: report.Tool, Title: report.Title, Path: report.Path, Outcome: tool.Failed, Summary: "rolled back, and left unchanged", Error: blame}
		}
		reports = append(reports, report)
	}
	rest.Reports = append(reports, rest.Reports...)
	return rest, nil
}

func (p *stepList) runner(watcher watcher, done int, steps []tool.Step) txn.Runner {
	runner := txn.Runner{Fault: watcher.Fault}
	if total := len(p.Steps) + len(p.Tidy); watcher.Progress != nil {
		runner.Done = func(i int) { watcher.Progress(min(done+i+1, total), total, steps[i].Path) }
	}
	return runner
}

func changes(steps []tool.Step) []txn.Change {
	all := make([]txn.Change, len(steps))
	for i, step := range steps {
		all[i] = step.Change
	}
	return all
}

func changed(path string) error {
	return problem.New(path, txn.ErrChanged, "Nothing was changed. Run the command again.")
}

// reason drops the name of a temporary file from a system error.
func reason(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	return err
}
