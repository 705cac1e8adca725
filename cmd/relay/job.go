package main

import (
	"context"
	"fmt"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/printable"
	"agentrelay.invalid/relay/core/sys/problem"
)

// checkCanAsk returns a usage error if the command would have to ask the person, and has no terminal
// or is printing JSON.
func (a *app) checkCanAsk() error {
	switch {
	case a.dryRun, a.yes:
	case a.asJSON:
		return usageError("--json leaves no room for questions", "Add --yes to go ahead, or --dry-run to see the plan.")
	case !a.plain && !a.onTerminal():
		return usageError("there is no terminal to ask in, so nothing was written",
			"Add --yes to go ahead with no questions, --dry-run to see the plan, or --plain to answer line by line.")
	}
	return nil
}

func (a *app) runJob(ctx context.Context, job core.Job) error {
	if err := a.checkCanAsk(); err != nil {
		return err
	}
	var plan *core.Plan
	var err error
	show := func() {}
	switch {
	case a.dryRun:
		plan, err = job.Plan(a.host)
		show = func() { a.printPreview(plan) }
	case a.yes:
		plan, err = job.Apply(ctx, a.host)
		show = func() { a.print(a.author().Summary(plan)) }
	default:
		plan, err = a.terminal(a.plain).Guide(ctx, job)
	}
	if err != nil {
		return err
	}
	if a.asJSON {
		a.respellHints(plan.Reports)
	}
	document := struct {
		OK bool `json:"ok"`
		*core.Plan
	}{plan.OK(), plan}
	err = a.printResult(document, document.OK, show)
	a.printFailures(plan)
	return err
}

// printFailures repeats each failure of a plan on standard error, for a CI log that keeps only that
// stream. The hints are in the report on standard output.
func (a *app) printFailures(plan *core.Plan) {
	var last *problem.Error
	for _, report := range plan.Reports {
		if report.Error != nil && report.Error != last {
			last = report.Error
			fmt.Fprintln(a.stderr, "relay:", printable.Line(last.Error()))
		}
	}
}

func (a *app) printPreview(plan *core.Plan) {
	if plan.Operation == record.Setup {
		a.print(a.author().Detected(plan.Found))
		fmt.Fprintln(a.stdout)
	}
	if plan.Grant != nil {
		a.print(a.author().Rules(plan.Grant))
		fmt.Fprintln(a.stdout)
	}
	a.print(a.author().Changes(plan, false))
	fmt.Fprintln(a.stdout, "\nThis was a dry run: nothing was written.")
}
