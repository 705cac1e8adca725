package tui

import (
	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/screens"
)

func (f *flow) installed() (step, error) {
	f.steps = []string{stepInstalled, stepChanges, stepConsent, stepDone}
	f.beforePlan = f.installed
	f.planWith = func() (*core.Plan, error) { return f.survey.Uninstall(f.removal) }

	everything, err := f.survey.Uninstall(core.Removal{})
	if err != nil {
		return nil, err
	}
	lookalikes := f.survey.Lookalikes()
	if len(everything.Changes) == 0 && len(lookalikes) == 0 {
		return f.preview, nil
	}
	answer := f.ask(stepInstalled, f.author.Installed(everything, f.survey.Damage(), lookalikes, f.removal), nil)
	f.removal = screens.Removing(lookalikes, f.removal, answer)
	return follow(answer, f.start, f.preview)
}
