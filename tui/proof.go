package tui

import (
	"context"
	"errors"
	"slices"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/screens"
)

// Verify runs the proof with its rows filling in live.
func (t Terminal) Verify(ctx context.Context, options core.VerifyOptions) (proof core.Proof, err error) {
	if t.Plain {
		return core.Verify(ctx, t.Host, options)
	}
	err = t.run(func(a asker) (err error) {
		f := &flow{ctx: ctx, asker: a, author: screens.Author{Host: t.Host}}
		proof, err = f.prove(options)
		return err
	})
	return proof, err
}

func (f *flow) prove(options core.VerifyOptions) (proof core.Proof, err error) {
	f.ask(stepTryIt, f.author.Proving(core.Proof{}), func(ctx context.Context, show func(screens.Screen)) {
		options.Progress = func(sofar core.Proof) { show(f.author.Proving(sofar)) }
		proof, err = core.Verify(ctx, f.author.Host, options)
	})
	return proof, err
}

// afterSetup returns the first of the optional steps that suit the result, or nil.
func (f *flow) afterSetup() step {
	for _, info := range core.ToolInfos() {
		connected := f.result.Grant != nil && slices.Contains(f.result.Grant.Tools, info.ID)
		if connected && info.Proves && f.author.Host.LookPath(info.Program) != "" {
			return f.offerProof
		}
	}
	return f.afterProof()
}

func (f *flow) offerProof() (step, error) {
	answer := f.ask(stepTryIt, f.author.OfferProof(), nil)
	if answer.Move == screens.Next && answer.Chosen > 0 {
		proof, err := f.prove(core.VerifyOptions{})
		if errors.Is(err, context.Canceled) {
			return nil, err
		}
		answer = f.ask(stepTryIt, f.author.Proof(proof, err), nil)
	}
	return follow(answer, f.summary, f.afterProof())
}
