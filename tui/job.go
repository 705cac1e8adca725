package tui

import (
	"context"
	"errors"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/screens"
)

// attempts bounds how often a run with no questions plans again while files keep changing.
const attempts = 10

// Job is what a command asks for.
type Job struct {
	Operation    core.Operation
	Request      core.Request // for a setup
	Tool         string       // for a disable
	KeepMessages bool         // for an uninstall
}

// Plan plans the job with the answers that need no asking.
func (j Job) Plan(h core.Host) (*core.Plan, error) {
	survey, err := core.Detect(h, j.Request)
	if err != nil {
		return nil, err
	}
	plan, err := j.planFrom(survey, screens.Author{Host: h})
	if err != nil && survey.Outdated() {
		err = &core.Error{Cause: core.ErrChanged, Hint: "Run the command again."} // another run was half way, which can look like damage
	}
	return plan, err
}

func (j Job) planFrom(survey *core.Survey, author screens.Author) (*core.Plan, error) {
	switch j.Operation {
	case core.Disable:
		return survey.Disable(j.Tool)
	case core.Uninstall:
		if lookalikes := survey.Lookalikes(); len(lookalikes) > 0 || survey.Damage() != nil {
			return nil, author.Undecided(survey.Damage(), lookalikes)
		}
		return survey.Uninstall(core.Removal{KeepMessages: j.KeepMessages})
	}
	choices, err := survey.Choices()
	if err != nil {
		return nil, err
	}
	return survey.Setup(choices)
}

// Apply does the job with no questions.
func (j Job) Apply(ctx context.Context, h core.Host) (result *core.Plan, err error) {
	for range attempts {
		if result, err = j.Plan(h); err == nil {
			result, err = result.Apply(ctx, nil)
		}
		if !errors.Is(err, core.ErrChanged) {
			break
		}
	}
	return result, err
}
