package tui

import (
	"context"
	"errors"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/screens"
)

// The steps that the indicator names.
const (
	stepFind      = "Find"
	stepInstalled = "Installed"
	stepRules     = "Rules"
	stepChanges   = "Changes"
	stepConsent   = "Consent"
	stepDone      = "Done"
	stepTryIt     = "Try it"
)

// Job is what a command asks for.
type Job = core.Job

// step shows a screen and returns the one to follow, or nil at the end.
type step func() (step, error)

// flow is one guided run.
type flow struct {
	ctx    context.Context
	asker  asker
	author screens.Author
	job    Job
	steps  []string

	survey  *core.Survey
	choices core.Choices
	removal core.Removal

	plan      *core.Plan
	planWith  func() (*core.Plan, error) // plans from the survey and the answers so far
	overtaken bool                       // a file changed after the last preview
	result    *core.Plan

	start, beforePlan step // where Back leads from the first question, and from the preview
}

// Guide takes the person through a job, and returns the plan as carried out. If they cancel
// before anything is written, the error is context.Canceled.
func (t Terminal) Guide(ctx context.Context, job Job) (*core.Plan, error) {
	f := &flow{ctx: ctx, author: screens.Author{Host: t.Host}, job: job, removal: core.Removal{KeepMessages: job.KeepMessages}}
	next, err := f.open()
	if err != nil {
		return nil, err
	}
	err = t.run(func(a asker) (err error) {
		for f.asker = a; next != nil && err == nil; {
			next, err = next()
		}
		return err
	})
	if f.result == nil {
		return nil, err
	}
	if !t.Plain { // the full screen takes its summary with it
		screens.NewTheme(t.Out).Print(f.author.Summary(f.result, false))
	}
	return f.result, nil
}

// open finds the first step, so that what cannot start fails before the screen is taken over.
func (f *flow) open() (first step, err error) {
	if err := f.detect(); err != nil {
		return nil, err
	}
	switch f.job.Operation {
	case core.Uninstall:
		return f.installed, nil
	case core.Disable:
		f.steps = []string{stepChanges, stepConsent, stepDone}
		f.planWith = func() (*core.Plan, error) { return f.survey.Disable(f.job.Tool) }
		return f.preview()
	}
	if f.choices, err = f.survey.Choices(); f.survey.SetUp() {
		f.start = f.menu
		return f.menu, err
	}
	return f.found, err
}

func (f *flow) detect() (err error) {
	f.survey, err = core.Detect(f.author.Host, f.job.Request)
	return err
}

func (f *flow) ask(name string, screen screens.Screen, work feed) screens.Answer {
	place := func(screen screens.Screen) screens.Screen {
		screen.Steps, screen.Step = f.steps, name
		return screen
	}
	if work == nil {
		return f.asker.ask(f.ctx, place(screen), nil)
	}
	return f.asker.ask(f.ctx, place(screen), func(ctx context.Context, show func(screens.Screen)) {
		work(ctx, func(screen screens.Screen) { show(place(screen)) })
	})
}

// follow turns an answer into the next step. Going back from the first screen cancels.
func follow(answer screens.Answer, back, next step) (step, error) {
	switch {
	case answer.Move == screens.Next:
		return next, nil
	case answer.Move == screens.Back && back != nil:
		return back, nil
	}
	return nil, context.Canceled
}

// preview plans, and leads to the first screen that shows the plan.
func (f *flow) preview() (_ step, err error) {
	if f.plan, err = f.planWith(); err != nil {
		return nil, err
	}
	switch {
	case len(f.plan.Changes) == 0:
		return f.apply, nil // it writes nothing, but checks under the lock that this still holds
	case f.plan.Grant != nil && !f.overtaken:
		return f.rules, nil
	}
	return f.changes, nil
}

func (f *flow) changes() (step, error) {
	back := f.beforePlan
	if f.plan.Grant != nil {
		back = f.rules
	}
	screen := f.author.Changes(f.plan, f.overtaken)
	f.overtaken = false
	return follow(f.ask(stepChanges, screen, nil), back, f.consent)
}

func (f *flow) consent() (step, error) {
	return follow(f.ask(stepConsent, f.author.Consent(f.plan), nil), f.changes, f.apply)
}

func (f *flow) apply() (step, error) {
	var err error
	if len(f.plan.Changes) == 0 {
		f.result, err = f.plan.Apply(f.ctx, nil)
	} else {
		f.ask(stepDone, f.author.Applying(core.Progress{}), func(ctx context.Context, show func(screens.Screen)) {
			f.result, err = f.plan.Apply(ctx, func(progress core.Progress) { show(f.author.Applying(progress)) })
		})
	}
	if f.overtaken = errors.Is(err, core.ErrChanged); f.overtaken {
		return f.preview, f.detect()
	}
	return f.summary, err
}

func (f *flow) summary() (step, error) {
	screen, next := f.author.Summary(f.result, false), f.afterSetup()
	if next != nil {
		screen.Onward = ""
	}
	return follow(f.ask(stepDone, screen, nil), nil, next)
}
