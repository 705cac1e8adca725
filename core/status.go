package core

import (
	"slices"

	"agentrelay.invalid/relay/core/health"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/tools"
	"agentrelay.invalid/relay/core/tools/tool"
)

// Status is the state of the setup, read from the files themselves.
type Status struct {
	SetUp        bool          `json:"setUp"`
	Healthy      bool          `json:"healthy"` // nothing needs attention
	Grant        *Grant        `json:"grant,omitempty"`
	RelayRunning bool          `json:"relayRunning"` // it starts on demand, so false is no fault
	Reports      []tool.Report `json:"reports"`
}

// Status says what is installed, what has drifted and what will defeat it. Drift is whatever a
// new plan would change, so that `relay init --yes` repairs exactly what is reported as such.
// It also runs the probe, asks a running relay for an answer and reads the message store, and
// changes nothing.
func (s *Survey) Status() (Status, error) {
	choices, err := s.Choices()
	if err != nil {
		return Status{}, err
	}
	status := Status{SetUp: s.SetUp(), Reports: []tool.Report{}}
	if !s.SetUp() {
		return status, nil
	}
	repair, err := s.Setup(choices)
	if err != nil {
		return Status{}, err
	}
	status.Grant = repair.Grant
	status.RelayRunning = daemon.Running(s.home.Folder)
	for _, report := range repair.Reports {
		switch report.Outcome {
		case tool.Connected:
			report.Outcome, report.Summary = tool.Drifted, "needs repair"
			report.Notes = nil
		case tool.Unchanged:
			report.Outcome = tool.Connected
			// Only a probe that needs no repair is known to be our own program.
			if report.Path == s.choices.Probe && !s.choices.ExternalProbe {
				report.Findings = append(report.Findings, health.Probe(s.home.Host, report.Path)...)
			}
		case tool.Refused:
			report.Summary = "cannot be set up"
		default:
			continue // it is listed below, as not connected
		}
		status.Reports = append(status.Reports, report)
	}
	status.Reports = append(status.Reports, s.unreachableSessions()...)
	status.Reports = append(status.Reports, health.Links(s.home.Host)...)
	status.Reports = append(status.Reports, health.Approvals(s.home.Folder)...)
	for _, target := range choices.Targets {
		if !target.Ticked {
			status.Reports = append(status.Reports, tool.Report{Tool: target.Tool, Title: target.Title, Path: target.Path, Outcome: tool.Skipped, Summary: "not connected; `relay init` can add it"})
		}
	}
	status.Healthy = !slices.ContainsFunc(status.Reports, func(r tool.Report) bool { return !r.OK() })
	return status, nil
}

// unreachableSessions reports the running sessions of connected tools that a message would not reach.
func (s *Survey) unreachableSessions() (reports []tool.Report) {
	if s.choices.ExternalProbe { // that relay reaches sessions in its own way
		return nil
	}
	for _, t := range tools.All {
		if slices.Contains(s.home.Recorded.Tools, t.Info().ID) {
			reports = append(reports, health.Sessions(t, s.home.envFor(t))...)
		}
	}
	return reports
}
