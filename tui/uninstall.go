package tui

import (
	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/screens"
)

// installed is the first step of an uninstall. It asks whether to keep the messages and whether to
// remove entries that no record explains, and shows nothing if neither applies.
func (f *flow) installed() (step, error) {
	f.steps = []screens.StepName{screens.StepChanges, screens.StepConsent, screens.StepDone}
	f.beforePlan = f.beforeFirstQuestion
	f.makePlan = func() (*core.Plan, error) { return f.survey.Uninstall(f.removal) }

	everything, err := f.survey.Uninstall(core.Removal{})
	if err != nil {
		return nil, err
	}
	lookalikes, damage := f.survey.Unowned(), f.survey.Damage()
	screen := f.author.Installed(everything, damage, lookalikes, f.removal)
	if len(screen.Items) == 0 && damage == nil {
		return f.preview, nil
	}
	f.steps = append([]screens.StepName{screens.StepInstalled}, f.steps...)
	f.beforePlan = f.installed
	answer := f.ask(screens.StepInstalled, screen, nil)
	f.removal = screens.TickedRemoval(lookalikes, f.removal, answer)
	return nextStep(answer, f.beforeFirstQuestion, f.preview)
}
