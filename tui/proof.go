package tui

import (
	"context"
	"slices"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/tools"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify"
	"agentrelay.invalid/relay/screens"
)

// Verify runs the proof with its rows filling in live.
func (t Terminal) Verify(ctx context.Context, options verify.Options) (proof verify.Proof, err error) {
	if t.Plain {
		return core.Verify(ctx, t.Host, options)
	}
	err = t.run(func(a asker) (err error) {
		f := t.newFlow(ctx, core.Job{})
		f.asker = a
		proof, _, err = f.prove(options, "")
		return err
	})
	return proof, err
}

// prove runs the proof until it ends or the person leaves, and returns how the screen was left. If
// escape is not empty, Esc also leaves, and escape is that key's label.
func (f *flow) prove(options verify.Options, escape string) (proof verify.Proof, left screens.Move, err error) {
	proving := func(sofar verify.Proof) screens.Screen {
		screen := f.author.Proving(sofar)
		screen.KeyLabel = escape
		return screen
	}
	answer := f.ask(screens.StepProof, proving(verify.Proof{}), func(ctx context.Context, show func(screens.Screen)) {
		options.Progress = func(sofar verify.Proof) { show(proving(sofar)) }
		proof, err = f.verify(ctx, f.author.Host, options)
	})
	return proof, answer.Move, err
}

// decideProofAndPing puts the Proof and Ping steps into a setup, unless the plan only takes something
// away.
func (f *flow) decideProofAndPing(plan *core.Plan) {
	connects := slices.ContainsFunc(plan.Reports, func(r tool.Report) bool { return r.Outcome == tool.Connected })
	worthTrying := plan.Grant != nil && (connects || len(plan.Changes) == 0)
	verifiable := func(info tool.Info) bool { return info.Verifiable && slices.Contains(plan.Grant.Tools, info.ID) }
	f.showStep(screens.StepProof, worthTrying && slices.ContainsFunc(tools.Infos(), verifiable))
	f.showStep(screens.StepPing, worthTrying && !plan.Grant.ExternalProbe)
}

// afterApply returns the step that follows the changes. If nothing changed, the proof is only offered.
func (f *flow) afterApply() step {
	switch {
	case !f.hasStep(screens.StepProof):
		return f.afterProof()
	case len(f.result.Changes) == 0:
		return f.offerProof
	}
	return f.proof
}

func (f *flow) offerProof() (step, error) {
	answer := f.ask(screens.StepProof, f.author.OfferProof(), nil)
	if answer.Chosen == 0 {
		return nextStep(answer, f.beforeFirstQuestion, f.afterProof())
	}
	return nextStep(answer, f.beforeFirstQuestion, f.proof)
}

func (f *flow) proof() (step, error) {
	proof, left, err := f.prove(verify.Options{}, "skip")
	switch left {
	case screens.Cancel:
		return nil, context.Canceled
	case screens.Back:
		return f.afterProof(), nil
	}
	f.proofError = nil
	if len(proof.Logins) == 0 { // otherwise each one has its own result
		f.proofError = err
	}
	f.summary = func(checkErrors []error) screens.Screen { return f.author.Done(f.result, proof, checkErrors) }
	f.beforePing = func() (step, error) {
		return nextStep(f.ask(screens.StepProof, f.author.Proof(proof, err), nil), nil, f.afterProof())
	}
	return f.beforePing, nil
}

func (f *flow) afterProof() step {
	if f.hasStep(screens.StepPing) {
		return f.choosePing
	}
	return f.done
}
