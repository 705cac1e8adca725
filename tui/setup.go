package tui

import (
	"slices"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/screens"
)

func (f *flow) menu() (step, error) {
	status, err := f.survey.Status()
	if err != nil {
		return nil, err
	}
	if f.choices, err = f.survey.Choices(); err != nil {
		return nil, err
	}
	f.steps = nil
	answer := f.ask("", f.author.Menu(status), nil)
	f.planSetup(f.menu)
	next := []step{screens.MenuRepair: f.preview, screens.MenuChange: f.found, screens.MenuUninstall: f.installed}
	return follow(answer, nil, next[answer.Chosen])
}

func (f *flow) planSetup(back step) {
	f.steps = []string{stepFind, stepRules, stepChanges, stepConsent, stepDone, stepTryIt}
	f.beforePlan = back
	f.planWith = func() (*core.Plan, error) { return f.survey.Setup(f.choices) }
}

func (f *flow) found() (step, error) {
	f.planSetup(f.found)
	var focus int
	var failure error
	for {
		screen := f.author.Found(f.choices, failure)
		screen.Focus = focus
		answer := f.ask(stepFind, screen, nil)
		if answer.Items != nil {
			f.choices = screens.Ticked(f.choices, answer)
		}
		if answer.Move != screens.Again {
			return follow(answer, f.start, f.preview)
		}
		focus, failure = f.addLogin(answer.Typed)
	}
}

// addLogin ticks the login in a folder, listing it if it is new, and returns its place.
func (f *flow) addLogin(dir string) (int, error) {
	login, err := f.survey.Login(dir)
	if err != nil {
		return 0, err
	}
	at := slices.IndexFunc(f.choices.Targets, func(t core.Target) bool { return t.Tool == login.Tool && t.Path == login.Path })
	if at < 0 {
		at, f.choices.Targets = len(f.choices.Targets), append(f.choices.Targets, login)
	}
	f.choices.Targets[at].Ticked = true
	return at, nil
}

func (f *flow) rules() (step, error) {
	return follow(f.ask(stepRules, f.author.Rules(f.plan.Grant), nil), f.beforePlan, f.changes)
}
