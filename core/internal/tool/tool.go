// Package tool is the contract between the planner and each coding tool that it can connect.
package tool

import (
	"slices"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/record"
)

// Tool finds one coding tool and plans its files. No method writes.
type Tool interface {
	// ID is the tool's name in flags and records.
	ID() string
	// Detect lists what could be connected, ticked as a run with no questions would have it.
	Detect(Scene, Request) []Target
	// Remember stores the tool's ticks in choices.
	Remember(scene Scene, targets []Target, choices *record.Choices)
	// Plan adds what it takes to get from the disk to the draft's choices. Under an uninstall
	// nothing is chosen, so that one routine sets up, repairs and removes.
	Plan(*Draft)
	// Lookalikes lists entries that resemble ours and that no record accounts for.
	Lookalikes(Scene) []Lookalike
}

// Scene is what detection and planning can see.
type Scene struct {
	Host   host.Host
	Folder host.Folder
	View   *disk.View
	Stored record.Records
	SetUp  bool // core-settings.json could be read
}

// Request is what the command line asked for. What it leaves out stays as recorded.
type Request struct {
	Tools          []string
	ClaudeDirs     []string
	Probe          string
	BuiltInProbe   bool // go back from an external probe
	Socket         string
	DirectDelivery *bool
}

// Wants reports whether a detected tool starts out ticked.
func (s Scene) Wants(id string, request Request) bool {
	return slices.Contains(request.Tools, id) || slices.Contains(s.Stored.Choices.Tools, id) ||
		!s.SetUp && len(request.Tools) == 0
}

// Target is something that can be ticked: a Claude login, or OpenCode.
type Target struct {
	Tool    string   `json:"tool"`
	Title   string   `json:"title"`
	Path    string   `json:"path"`
	Details []string `json:"details,omitempty"`
	Ticked  bool     `json:"ticked"`
}

// Lookalike is an entry that only the person can say is ours.
type Lookalike struct {
	Path string `json:"path"`
	Text string `json:"text"`

	claim func(*record.Records)
}

// NewLookalike describes an entry, with the way to record it as ours should the person say so.
func NewLookalike(path, text string, claim func(*record.Records)) Lookalike {
	return Lookalike{Path: path, Text: text, claim: claim}
}

// Claim records the entry as ours.
func Claim(entry Lookalike, records *record.Records) {
	if entry.claim != nil {
		entry.claim(records)
	}
}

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
	return r.Error == nil && !slices.ContainsFunc(r.Findings, func(f problem.Finding) bool { return f.Level == problem.Fault })
}

// Refuse marks the report with the reason why its file is left alone.
func (r *Report) Refuse(err error) {
	r.Outcome, r.Summary, r.Error = Refused, "left unchanged", problem.From(err)
}
