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

func (a *app) runJob(ctx context.Context, job core.Job, v outputFlags) error {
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
	case v.json:
		err = usageError("--json leaves no room for questions", "Add --yes to go ahead, or --dry-run to see the plan.")
	case !v.plain && !a.onTerminal():
		err = usageError("there is no terminal to ask in, so nothing was written",
			"Add --yes to go ahead with no questions, --dry-run to see the plan, or --plain to answer line by line.")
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
	// The report has the next steps. These lines are for a log that keeps only standard error.
	var last *core.Error
	for _, report := range plan.Reports {
		if report.Error != nil && report.Error != last {
			last = report.Error
			fmt.Fprintln(a.stderr, "relay:", core.Printable(last.Error()))
		}
	}
	return err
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
