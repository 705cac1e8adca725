package tui

import (
	"context"
	"errors"
	"slices"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/link/linker"
	"agentrelay.invalid/relay/screens"
)

// linkFlow is a guided run for two machines.
type linkFlow struct {
	*flow
	linker     *linker.Linker
	linkPlan   *linker.Plan
	pages      []screens.Screen
	termsFocus int // the item of the Terms screen that was chosen last
	linkResult *linker.Plan
}

// Link takes the person through a link's plan, and returns it as carried out. If they cancel
// before anything is written, the error is context.Canceled.
func (t Terminal) Link(ctx context.Context, linker *linker.Linker) (*linker.Plan, error) {
	return t.link(ctx, linker, t.run)
}

func (t Terminal) link(ctx context.Context, linker *linker.Linker, run func(func(asker) error) error) (*linker.Plan, error) {
	f := &linkFlow{flow: t.newFlow(ctx, core.Job{}), linker: linker}
	f.summary = func(checkErrors []error) screens.Screen {
		return f.author.LinkSummary(f.linkResult, false, checkErrors)
	}
	first, err := f.previewLink() // what cannot be planned fails before the screen is taken over
	if err != nil {
		return nil, err
	}
	err = run(f.runFrom(first))
	if f.linkResult == nil {
		return nil, err
	}
	t.printSummary(f.flow, err)
	return f.linkResult, nil
}

// linkFromMenu runs the link or unlink that the person chose from the menu. It reaches the machine outside
// the full screen, since ssh may need the terminal next for a password.
func (t Terminal) linkFromMenu(f *flow) (*core.Plan, error) {
	run := t.run
	prompt, plain := f.asker.(*lineAsker)
	if plain { // keep the same asker, whose scanner may have buffered later answers
		run = func(flow func(asker) error) error { return flow(prompt) }
	} else {
		prompt = newLineAsker(t)
	}
	job := *f.linkJob
	if !job.Unlink {
		job.Machine, _ = prompt.read(f.ctx, "Which machine? Type what you would give to ssh, such as box or me@box:")
	}
	if job.Machine == "" {
		return nil, context.Canceled
	}
	linker, err := job.Open(f.ctx, t.Host)
	if err != nil {
		return nil, err
	}
	defer linker.Close()
	linked, err := t.link(f.ctx, linker, run)
	switch {
	case err != nil:
		return nil, err
	case !linked.OK():
		return nil, errors.New("the link to " + linked.Name + " needs attention")
	}
	return linked.Here, nil
}

func (f *linkFlow) previewLink() (_ step, err error) {
	f.linkPlan, err = f.linker.Plan(f.ctx)
	if err != nil {
		return nil, err
	}
	f.pages = f.author.LinkPages(f.linkPlan, f.previewOutdated)
	f.steps = nil
	for _, page := range f.pages {
		f.steps = append(f.steps, page.Step)
	}
	f.steps = append(slices.Compact(f.steps), screens.StepConsent)
	if f.linkPlan.There != nil && !f.linkPlan.Unlinks() {
		f.steps = append(f.steps, screens.StepPing)
	}
	f.steps = append(f.steps, screens.StepDone)
	return f.terms, nil
}

// terms shows the first page. Choosing a level there moves it on to the next, and plans again.
func (f *linkFlow) terms() (step, error) {
	screen := f.pages[0]
	screen.Focus = f.termsFocus
	answer := f.ask(screens.StepTerms, screen, nil)
	f.termsFocus, f.previewOutdated = answer.Chosen, false
	switch plan := f.linkPlan; {
	case answer.Move != screens.Next:
		return nil, context.Canceled
	case answer.Chosen == screens.TermsAccept:
		f.linker.SetAccept(levelAfter(plan.Accept))
	case answer.Chosen == screens.TermsAcceptThere:
		f.linker.SetAcceptThere(levelAfter(plan.AcceptThere))
	case len(plan.Here.Changes) == 0 && (plan.There == nil || len(plan.There.Changes) == 0):
		return f.applyLink, nil // nothing is to be written, so there is nothing to consent to
	default:
		return f.page(1), nil
	}
	return f.previewLink, nil
}

// levelAfter returns the next narrower level, and after the narrowest the widest.
func levelAfter(level api.Accept) api.Accept {
	at := slices.Index(api.Accepts, level)
	if at <= 0 {
		at = len(api.Accepts)
	}
	return api.Accepts[at-1]
}

// page returns the step that shows one page of the preview. The consent follows the last page.
func (f *linkFlow) page(at int) step {
	switch {
	case at == 0:
		return f.terms
	case at == len(f.pages):
		return f.consentToLink
	}
	return func() (step, error) {
		return nextStep(f.ask(f.pages[at].Step, f.pages[at], nil), f.page(at-1), f.page(at+1))
	}
}

func (f *linkFlow) consentToLink() (step, error) {
	return nextStep(f.ask(screens.StepConsent, f.author.LinkConsent(f.linkPlan), nil), f.page(len(f.pages)-1), f.applyLink)
}

func (f *linkFlow) applyLink() (step, error) {
	var err error
	answer := f.ask(screens.StepConsent, f.author.Linking(f.linkPlan), func(ctx context.Context, _ func(screens.Screen)) {
		f.linkResult, err = f.linker.Apply(ctx)
	})
	f.previewOutdated = errors.Is(err, txn.ErrChanged)
	switch {
	case f.previewOutdated:
		return f.previewLink, nil
	case err != nil:
		return nil, err
	case f.linkResult.Invitation != "" && !f.plain: // the full screen would wrap it, so it is printed afterwards
		return nil, nil
	case f.linkResult.State == api.LinkUp:
		f.pingLink = f.linkResult.Name
		return nextStep(answer, nil, f.choosePing)
	}
	return nextStep(answer, nil, f.done)
}
