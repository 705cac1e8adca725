package core

import (
	"slices"

	"agentrelay.invalid/relay/core/internal/relay/daemon"
)

// Status is the state of the setup, read from the files themselves.
type Status struct {
	SetUp        bool     `json:"setUp"`
	Healthy      bool     `json:"healthy"` // nothing needs attention
	Grant        *Grant   `json:"grant,omitempty"`
	RelayRunning bool     `json:"relayRunning"` // it starts on demand, so false is no fault
	Reports      []Report `json:"reports"`
}

// Status says what is installed, what has drifted and what will defeat it. Drift is whatever a
// new plan would change, so that `relay init --yes` mends exactly what is reported here.
func (s *Survey) Status() (Status, error) {
	choices, err := s.Choices()
	if err != nil {
		return Status{}, err
	}
	status := Status{SetUp: s.SetUp(), Reports: []Report{}}
	if !s.SetUp() {
		return status, nil
	}
	repair, err := s.Setup(choices)
	if err != nil {
		return Status{}, err
	}
	status.Grant, status.RelayRunning = repair.Grant, daemon.Running(s.home.Folder)
	for _, report := range repair.Reports {
		switch report.Outcome {
		case Connected:
			report.Outcome, report.Summary, report.Notes = Drifted, "needs repair", nil
		case Unchanged:
			report.Outcome = Connected
		case Refused:
			report.Summary = "cannot be set up"
		default:
			continue // it is listed below, as not connected
		}
		status.Reports = append(status.Reports, report)
	}
	for _, target := range choices.Targets {
		if !target.Ticked {
			status.Reports = append(status.Reports, Report{Tool: target.Tool, Title: target.Title, Path: target.Path, Outcome: Skipped, Summary: "not connected; `relay init` can add it"})
		}
	}
	status.Healthy = !slices.ContainsFunc(status.Reports, func(r Report) bool { return !r.OK() })
	return status, nil
}
