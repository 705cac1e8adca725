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

// Progress says how far an Apply has come.
type Progress struct {
	Done, Total int
	Path        string
}

// Apply carries the plan out under the home folder's lock, and returns a copy of the plan as it was
// carried out. When one tool's write fails, that tool is rolled back and reported as Failed, while
// the others stand. A cancelled context rolls everything back, unless the cleanup has begun.
//
// With an error that wraps txn.ErrChanged or the context's, nothing has been changed. The progress
// function may be nil.
func (p *Plan) Apply(ctx context.Context, progress func(Progress)) (*Plan, error) {
	unlock, err := txn.Lock(ctx, p.home.Host.Home())
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := p.Check(); err != nil {
		return nil, err
	}
	working := *p // the caller may still be showing p
	result, err := working.applySteps(ctx, progress)
	if err != nil {
		return nil, err
	}
	result.Applied, result.Found = true, p.Found
	result.summarize()
	for i, report := range result.Reports { // a repairable finding has just been repaired
		result.Reports[i].Findings = slices.DeleteFunc(report.Findings, func(f problem.Finding) bool { return f.Repairable })
	}
	return result, nil
}

// Check returns an error that wraps txn.ErrChanged if a file has changed since the plan was made.
// Apply checks that too.
func (p *Plan) Check() error {
	if path := p.home.View.Changed(); path != "" {
		return changedError(path)
	}
	return nil
}

// applySteps makes the steps and then the cleanup, or works out what a failed step means.
func (p *Plan) applySteps(ctx context.Context, progress func(Progress)) (*Plan, error) {
	steps := p.steps
	failure := p.runner(progress, 0, steps).Apply(ctx, undoable(steps))
	if failure != nil {
		steps, failure = p.retryWithRoom(ctx, progress, failure)
	}
	if failure == nil {
		return p, p.finish(ctx, progress)
	}
	step := steps[failure.Index]
	switch {
	case failure.RollBack != nil:
		// Neither error is wrapped: a caller must not take this for a run that changed nothing.
		cause := fmt.Sprintf("%v, and the earlier steps could not all be undone (%v)", systemError(failure), systemError(failure.RollBack))
		return nil, problem.New(step.Path, errors.New(cause), resumeHint)
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(failure, txn.ErrChanged):
		return nil, changedError(step.Path)
	case step.Tool == "":
		return nil, problem.New(step.Path, systemError(failure), "Nothing was changed. Check the free space and the permissions there, then run the command again.")
	}
	return p.applyWithout(ctx, progress, step, failure)
}

// applyWithout goes on after one tool's failure. Planning from the same view gives the other
// tools exactly the changes that the preview showed.
func (p *Plan) applyWithout(ctx context.Context, progress func(Progress), failed tool.Step, cause error) (*Plan, error) {
	goal := p.goal
	goal.partial = true
	goal.tools = slices.DeleteFunc(slices.Clone(goal.tools), func(t tool.Tool) bool { return t.Info().ID == failed.Tool })
	rest, err := build(p.home, goal)
	if err != nil {
		return nil, err
	}
	rest.Fault = p.Fault
	if slices.ContainsFunc(rest.steps, func(step tool.Step) bool { return step.Tool != "" }) {
		rest, err = rest.applySteps(ctx, progress)
	} else {
		rest.steps, rest.cleanup = nil, nil
		rest.Reports = slices.DeleteFunc(rest.Reports, func(r tool.Report) bool { return r.Tool == ownTool })
	}
	if err != nil {
		return nil, err
	}

	var reports []tool.Report
	writeError := problem.New(failed.Path, systemError(cause), "Check the free space and the permissions there, then run the command again.")
	for _, report := range p.Reports {
		if report.Tool != failed.Tool {
			continue
		}
		if report.Outcome != tool.Refused {
			report = tool.Report{Tool: report.Tool, Title: report.Title, Path: report.Path, Outcome: tool.Failed, Summary: "rolled back, and left unchanged", Error: writeError}
		}
		reports = append(reports, report)
	}
	rest.Reports = append(reports, rest.Reports...)
	return rest, nil
}

// runner returns a runner for steps, which come after done other steps.
func (p *Plan) runner(progress func(Progress), done int, steps []tool.Step) txn.Runner {
	runner := txn.Runner{Fault: p.Fault}
	if total := len(p.steps) + len(p.cleanup); progress != nil {
		runner.Done = func(i int) { progress(Progress{min(done+i+1, total), total, steps[i].Path}) }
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

func changedError(path string) error {
	return problem.New(path, txn.ErrChanged, "Nothing was changed. Run the command again.")
}

// systemError returns the bare errno in err, if there is one. The rest may name a temporary file.
func systemError(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	return err
}
