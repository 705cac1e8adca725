package tui

import (
	"context"
	"errors"
	"slices"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/screens"
)

// preview makes the plan, and returns the first step that shows it.
func (f *flow) preview() (_ step, err error) {
	rulesSeen := f.previewOutdated && f.newGrant != nil
	f.plan, err = f.makePlan()
	if err != nil {
		return nil, err
	}
	f.newGrant = nil
	if f.plan.Operation == record.Setup {
		f.newGrant = newPartOf(f.plan, installedStatus(f.author.Host))
		f.showStep(screens.StepRules, f.newGrant != nil)
		f.decideProofAndPing(f.plan)
	}
	switch {
	case len(f.plan.Changes) == 0:
		f.steps = slices.DeleteFunc(f.steps, func(name screens.StepName) bool { return name == screens.StepChanges || name == screens.StepConsent })
		return f.apply, nil // it writes nothing, but checks under the lock that this still holds
	case f.newGrant != nil && !rulesSeen:
		return f.rules, nil
	}
	return f.changes, nil
}

func (f *flow) rules() (step, error) {
	return nextStep(f.ask(screens.StepRules, f.author.Rules(f.newGrant), nil), f.beforePlan, f.changes)
}

func (f *flow) changes() (step, error) {
	back := f.beforePlan
	if f.newGrant != nil {
		back = f.rules
	}
	screen := f.author.Changes(f.plan, f.previewOutdated)
	f.previewOutdated = false
	return nextStep(f.ask(screens.StepChanges, screen, nil), back, f.consent)
}

func (f *flow) consent() (step, error) {
	asked := *f.plan
	asked.Grant = f.newGrant
	return nextStep(f.ask(screens.StepConsent, f.author.Consent(&asked), nil), f.changes, f.apply)
}

func (f *flow) apply() (step, error) {
	var err error
	answer := screens.Answer{Move: screens.Next}
	if len(f.plan.Changes) == 0 {
		f.result, err = f.plan.Apply(f.ctx, nil)
	} else {
		answer = f.ask(screens.StepConsent, f.author.Applying(core.Progress{}), func(ctx context.Context, show func(screens.Screen)) {
			f.result, err = f.plan.Apply(ctx, func(progress core.Progress) { show(f.author.Applying(progress)) })
		})
	}
	f.previewOutdated = errors.Is(err, txn.ErrChanged)
	switch {
	case f.previewOutdated:
		if f.plan.Operation == record.Setup {
			f.showStep(screens.StepChanges, true)
			f.showStep(screens.StepConsent, true)
		}
		return f.preview, f.detect()
	case err != nil:
		return nil, err
	case f.result.Operation == record.Setup:
		f.decideProofAndPing(f.result)
	}
	return nextStep(answer, nil, f.afterApply())
}

func (f *flow) done() (step, error) {
	f.doneShown = true
	return nextStep(f.ask(screens.StepDone, f.summary(f.errorsAfterApply(nil)), nil), nil, nil)
}

// errorsAfterApply returns what went wrong in the proof and the ping, and last, the error that ended
// the flow. A cancellation does not count.
func (f *flow) errorsAfterApply(last error) []error {
	return slices.DeleteFunc([]error{f.proofError, f.relayError, f.pingError, last}, func(err error) bool {
		return err == nil || errors.Is(err, context.Canceled)
	})
}
