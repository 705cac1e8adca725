package tool

import (
	"fmt"
	"slices"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/problem"
)

// Outcome is what a plan means for one target.
type Outcome string

// The outcomes.
const (
	Connected Outcome = "connected" // our entries are written
	Unchanged Outcome = "unchanged" // they are there already
	Restored  Outcome = "restored"  // the file is as setup found it
	Removed   Outcome = "removed"   // the file was ours, and goes
	Kept      Outcome = "kept"      // our entries go, the person's changes stay
	Skipped   Outcome = "skipped"   // there is nothing for us to do there
	Refused   Outcome = "refused"   // the file cannot be edited safely
	Failed    Outcome = "failed"    // a write failed, and was rolled back
	Drifted   Outcome = "drifted"   // in a status: it is not as setup would write it
)

// Report is a plan's account of one settings file, plugin or probe.
type Report struct {
	Tool     string            `json:"tool"`
	Title    string            `json:"title"`
	Path     string            `json:"path"`
	Outcome  Outcome           `json:"outcome"`
	Summary  string            `json:"summary"`
	Notes    []string          `json:"notes,omitempty"`
	Findings []problem.Finding `json:"findings,omitempty"`
	Error    *problem.Error    `json:"error,omitempty"`
}

// OK reports whether the file needs no attention.
func (r Report) OK() bool {
	return r.Error == nil && r.Outcome != Drifted &&
		!slices.ContainsFunc(r.Findings, func(f problem.Finding) bool { return f.Level == problem.Fault })
}

// Refuse marks the report with the reason why its file is left alone.
func (r *Report) Refuse(err error) {
	r.Outcome, r.Summary = Refused, "left unchanged"
	r.Error = problem.From(err)
}

// PlainerPathsHint is the cure for a probe or socket whose path a tool's rules do not match.
const PlainerPathsHint = "Choose plainer paths with AGENT_RELAY_HOME, AGENT_RELAY_INSTALL_DIR or --socket."

// RulesWithheld returns the fault of a tool for which no rule can be spelled, or nothing.
func RulesWithheld(who string, s grant.Speller) (faults problem.Findings) {
	if _, err := s.Rules(); err != nil {
		faults.Fault("rules-withheld", "", fmt.Sprintf("No permission rule is written, so %s will ask before each read and reply: %v.", who, err), PlainerPathsHint)
	}
	return faults
}
