package core

import (
	"context"
	"errors"
	"strings"

	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/printable"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// MaxAttempts bounds how often a run with no questions plans again while files keep changing.
const MaxAttempts = 10

// Job is what a command asks for: a setup, a disable or an uninstall.
type Job struct {
	Operation    record.Operation
	Request      tool.Request // for a setup
	Tool         string       // for a disable
	Adopt        bool         // every lookalike is ours
	KeepMessages bool         // for an uninstall
	Unlinked     string       // for an uninstall: see Removal
}

// Plan detects and plans, with the default answer to every question.
func (j Job) Plan(h host.Host) (*Plan, error) {
	survey, err := Detect(h, j.Request)
	if err != nil {
		return nil, err
	}
	plan, err := j.planFrom(survey)
	if err != nil && survey.Outdated() {
		err = &problem.Error{Cause: txn.ErrChanged, Hint: "Run the command again."} // another run was half way, which can look like damage
	}
	return plan, err
}

func (j Job) planFrom(survey *Survey) (*Plan, error) {
	var adopted []tool.Lookalike
	if j.Adopt {
		adopted = survey.Unowned()
	}
	switch j.Operation {
	case record.Disable:
		return survey.Disable(j.Tool)
	case record.Uninstall:
		if lookalikes := survey.Lookalikes(); !j.Adopt && (len(lookalikes) > 0 || survey.Damage() != nil) {
			return nil, Undecided(survey.home.Host, survey.Damage(), lookalikes)
		}
		return survey.Uninstall(Removal{KeepMessages: j.KeepMessages, Lookalikes: adopted, Unlinked: j.Unlinked})
	}
	choices, err := survey.Choices()
	if err != nil {
		return nil, err
	}
	choices.Adopted = adopted
	return survey.Setup(choices)
}

// Apply plans and applies the job with no questions. It starts again if a file changes meanwhile.
func (j Job) Apply(ctx context.Context, h host.Host) (result *Plan, err error) {
	for range MaxAttempts {
		result, err = j.Plan(h)
		if err == nil {
			result, err = result.Apply(ctx, nil)
		}
		if !errors.Is(err, txn.ErrChanged) {
			break
		}
	}
	return result, err
}

// Undecided is the error of an uninstall that may not ask questions, when the record is not enough
// to tell which entries are ours.
func Undecided(h host.Host, damage error, lookalikes []tool.Lookalike) error {
	failure := problem.Error{Cause: errors.New("there is no record of setup, yet some entries look like relay's")}
	if damage != nil {
		failure = *problem.From(damage)
	}
	hint := []string{"Nothing was changed. Run `relay uninstall` without --yes and choose what to remove, or with --adopt if all of these are relay's."}
	for _, entry := range lookalikes {
		hint = append(hint, "  "+printable.Line(h.Short(entry.Path)+": "+entry.Text))
	}
	failure.Hint = strings.Join(hint, "\n")
	return &failure
}
