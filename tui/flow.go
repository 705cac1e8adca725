package tui

import (
	"context"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/link/linker"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/verify"
	"agentrelay.invalid/relay/screens"
)

// step shows a screen and returns the step to follow, or nil at the end of the flow.
type step func() (step, error)

// flow is the state of one run of the wizard. Its methods that return a step are the steps, and most
// show the screen of the same name.
type flow struct {
	ctx    context.Context
	asker  asker
	author screens.Author
	plain  bool
	job    core.Job
	steps  []screens.StepName

	// The proof and the ping start other programs, so tests replace these two functions.
	verify  func(context.Context, host.Host, verify.Options) (verify.Proof, error)
	connect func(host.Host) (messenger, error)

	survey  *core.Survey
	choices core.Choices
	removal core.Removal

	plan            *core.Plan
	makePlan        func() (*core.Plan, error) // plans from the survey and the answers so far
	newGrant        *core.Grant                // the part of the plan's grant that is not in place yet
	previewOutdated bool                       // a file changed after the last preview

	result                            *core.Plan
	proofError, relayError, pingError error
	doneShown                         bool
	summary                           func(checkErrors []error) screens.Screen
	pingLink                          string      // if set, only that machine's sessions are offered
	linkJob                           *linker.Job // the link or unlink that the person chose from the menu

	beforeFirstQuestion, beforePlan, beforePing step // where Back leads from the first question, the preview and the ping
}

func (t Terminal) newFlow(ctx context.Context, job core.Job) *flow {
	return &flow{ctx: ctx, author: screens.Author{Host: t.Host}, plain: t.Plain, job: job, verify: core.Verify, connect: connectToRelay}
}

// Guide takes the person through a job, and returns the plan as carried out. If they cancel
// before anything is written, the error is context.Canceled.
func (t Terminal) Guide(ctx context.Context, job core.Job) (*core.Plan, error) {
	return t.guide(t.newFlow(ctx, job))
}

func (t Terminal) guide(f *flow) (*core.Plan, error) {
	next, err := f.firstStep()
	if err != nil {
		return nil, err
	}
	f.summary = func(checkErrors []error) screens.Screen { return f.author.Done(f.result, verify.Proof{}, checkErrors) }
	err = t.run(f.runFrom(next))
	if f.linkJob != nil && err == nil {
		return t.linkFromMenu(f)
	}
	if f.result == nil {
		return nil, err
	}
	t.printSummary(f, err)
	return f.result, nil
}

// runFrom returns a function that runs the steps, from next to the end, with an asker.
func (f *flow) runFrom(next step) func(asker) error {
	return func(a asker) (err error) {
		f.asker = a
		for next != nil && err == nil {
			next, err = next()
		}
		return err
	}
}

// printSummary prints the summary to the ordinary screen, since the full screen's content vanishes on
// exit. Line by line, the Done step has already printed it. last is the error that ended the flow, if
// any.
func (t Terminal) printSummary(f *flow, last error) {
	if !t.Plain || !f.doneShown {
		screens.NewTheme(t.Out).Print(f.summary(f.errorsAfterApply(last)))
	}
}

// firstStep detects the tools and picks the step to start at. It runs before the screen is taken over,
// so that a job that cannot start fails with an ordinary error.
func (f *flow) firstStep() (first step, err error) {
	if err := f.detect(); err != nil {
		return nil, err
	}
	f.removal.KeepMessages = f.job.KeepMessages
	if f.job.Adopt {
		f.removal.Lookalikes = f.survey.Unowned()
	}
	switch f.job.Operation {
	case record.Uninstall:
		return f.installed, nil
	case record.Disable:
		f.steps = []screens.StepName{screens.StepChanges, screens.StepConsent, screens.StepDone}
		f.makePlan = func() (*core.Plan, error) { return f.survey.Disable(f.job.Tool) }
		return f.preview()
	}
	f.choices, err = f.survey.Choices()
	f.choices.Adopted = f.removal.Lookalikes
	if f.survey.SetUp() {
		f.beforeFirstQuestion = f.menu
		return f.menu, err
	}
	return f.find, err
}

func (f *flow) detect() (err error) {
	f.survey, err = core.Detect(f.author.Host, f.job.Request)
	return err
}

func (f *flow) ask(name screens.StepName, screen screens.Screen, work task) screens.Answer {
	screen.Steps, screen.Step = f.steps, name
	return f.asker.ask(f.ctx, screen, work)
}

// nextStep returns back or next, as the answer asks. Any other answer cancels the flow, and so does
// Back where back is nil.
func nextStep(answer screens.Answer, back, next step) (step, error) {
	switch {
	case answer.Move == screens.Next:
		return next, nil
	case answer.Move == screens.Back && back != nil:
		return back, nil
	}
	return nil, context.Canceled
}
