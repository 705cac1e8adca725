package tool

import (
	"slices"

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

// Report says what a plan does with one settings file, plugin or probe, and what is wrong with it.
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
