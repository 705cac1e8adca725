package core

import (
	"context"
	"errors"
	"strings"
)

// attempts bounds how often a run with no questions plans again while files keep changing.
const attempts = 10

// Job is what a command asks for.
type Job struct {
	Operation    Operation
	Request      Request // for a setup
	Tool         string  // for a disable
	Adopt        bool    // every lookalike is ours
	KeepMessages bool    // for an uninstall
}

// Plan plans the job with the answers that need no asking.
func (j Job) Plan(h Host) (*Plan, error) {
	survey, err := Detect(h, j.Request)
	if err != nil {
		return nil, err
	}
	plan, err := j.planFrom(survey)
	if err != nil && survey.Outdated() {
		err = &Error{Cause: ErrChanged, Hint: "Run the command again."} // another run was half way, which can look like damage
	}
	return plan, err
}

func (j Job) planFrom(survey *Survey) (*Plan, error) {
	var adopted []Lookalike
	if j.Adopt {
		adopted = survey.Unowned()
	}
	switch j.Operation {
	case Disable:
		return survey.Disable(j.Tool)
	case Uninstall:
		if lookalikes := survey.Lookalikes(); !j.Adopt && (len(lookalikes) > 0 || survey.Damage() != nil) {
			return nil, Undecided(survey.home.Host, survey.Damage(), lookalikes)
		}
		return survey.Uninstall(Removal{KeepMessages: j.KeepMessages, Lookalikes: adopted})
	}
	choices, err := survey.Choices()
	if err != nil {
		return nil, err
	}
	choices.Adopted = adopted
	return survey.Setup(choices)
}

// Apply does the job with no questions.
func (j Job) Apply(ctx context.Context, h Host) (result *Plan, err error) {
	for range attempts {
		result, err = j.Plan(h)
		if err == nil {
			result, err = result.Apply(ctx, nil)
		}
		if !errors.Is(err, ErrChanged) {
			break
		}
	}
	return result, err
}

// Undecided is the error of an uninstall that may ask nothing, yet cannot go by the records alone.
func Undecided(h Host, damage error, lookalikes []Lookalike) error {
	failure := Error{Cause: errors.New("there is no record of setup, yet some entries look like relay's")}
	if damage != nil {
		failure = *AsError(damage)
	}
	hint := []string{"Nothing was changed. Run `relay uninstall` without --yes and choose what to remove, or with --adopt if all of these are relay's."}
	for _, entry := range lookalikes {
		hint = append(hint, "  "+Printable(h.Short(entry.Path)+": "+entry.Text))
	}
	failure.Hint = strings.Join(hint, "\n")
	return &failure
}
