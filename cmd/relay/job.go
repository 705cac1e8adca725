package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/tui"
)

// outputFlags say how a plan is shown, and whether it is asked about.
type outputFlags struct{ yes, dryRun, json, plain bool }

func (v *outputFlags) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVarP(&v.yes, "yes", "y", false, "ask nothing, and print what changed")
	flags.BoolVar(&v.dryRun, "dry-run", false, "print the full preview, and write nothing")
	flags.BoolVar(&v.json, "json", false, "print one JSON document (with --yes or --dry-run)")
	flags.BoolVar(&v.plain, "plain", false, "ask line by line, for screen readers")
}

// checkCanAsk refuses a run that has questions and no way to put them.
func (a *app) checkCanAsk(v outputFlags) error {
	switch {
	case v.dryRun, v.yes:
	case v.json:
		return usageError("--json leaves no room for questions", "Add --yes to go ahead, or --dry-run to see the plan.")
	case !v.plain && !a.onTerminal():
		return usageError("there is no terminal to ask in, so nothing was written",
			"Add --yes to go ahead with no questions, --dry-run to see the plan, or --plain to answer line by line.")
	}
	return nil
}

func (a *app) runJob(ctx context.Context, job core.Job, v outputFlags) error {
	if err := a.checkCanAsk(v); err != nil {
		return err
	}
	var plan *core.Plan
	var err error
	show := func() {}
	switch {
	case v.dryRun:
		plan, err = job.Plan(a.host)
		show = func() { a.printPreview(plan) }
	case v.yes:
		plan, err = job.Apply(ctx, a.host)
		show = func() { a.print(a.author().Summary(plan, true)) }
	default:
		plan, err = a.terminal(v.plain).Guide(ctx, tui.Job(job))
	}
	if err != nil {
		return err
	}
	if v.json {
		a.spellFixes(plan.Reports)
	}
	document := struct {
		OK bool `json:"ok"`
		*core.Plan
	}{plan.OK(), plan}
	err = a.report(v.json, document, document.OK, show)
	a.logFailures(plan)
	return err
}

// logFailures is for a log that keeps only standard error. The report has the next steps.
func (a *app) logFailures(plan *core.Plan) {
	var last *core.Error
	for _, report := range plan.Reports {
		if report.Error != nil && report.Error != last {
			last = report.Error
			fmt.Fprintln(a.stderr, "relay:", core.Printable(last.Error()))
		}
	}
}

func (a *app) printPreview(plan *core.Plan) {
	if plan.Operation == core.Setup {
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
