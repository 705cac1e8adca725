package core

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/plan"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/txn"
)

type (
	// Operation is a kind of plan.
	Operation = record.Operation
	// Rule is a permission rule, with a sentence on what it allows.
	Rule = spell.Rule
	// ToolGrant is what one tool's sessions may do without asking, in words for the person.
	ToolGrant = tool.Grant
	// Term is a part of a ToolGrant besides its rules.
	Term = tool.Term
	// Report is a plan's account of one settings file, plugin or probe.
	Report = tool.Report
	// Outcome is what a plan means for the file in a Report.
	Outcome = tool.Outcome
	// Finding is something that needs attention, with its cause and its cure.
	Finding = finding.Finding
)

// The kinds of plan.
const (
	Setup     = record.Setup
	Disable   = record.Disable
	Uninstall = record.Uninstall
)

// The outcomes.
const (
	Connected = tool.Connected
	Unchanged = tool.Unchanged
	Restored  = tool.Restored
	Removed   = tool.Removed
	Kept      = tool.Kept
	Skipped   = tool.Skipped
	Refused   = tool.Refused
	Failed    = tool.Failed
	Drifted   = tool.Drifted
)

// Fault is the level of a Finding that stops the setup from doing its job.
const Fault = finding.Fault

// ErrChanged is wrapped by the error of an Apply that found a file changed since the plan was
// made. Nothing has been written: detect and plan again.
var ErrChanged = txn.ErrChanged

// Plan is what a run will do, or has done. The preview and the apply use this same value.
type Plan struct {
	Operation Operation `json:"operation"`
	Applied   bool      `json:"applied"`
	Found     []Target  `json:"found,omitempty"` // what a setup could connect, as it was ticked
	Grant     *Grant    `json:"grant,omitempty"` // nil unless something is connected afterwards
	Reports   []Report  `json:"reports"`
	Changes   []Change  `json:"changes"`
	Messages  int       `json:"messagesRemoved"`

	built *plan.Plan
	goal  plan.Goal
}

// Grant is what connected sessions may do without asking.
type Grant struct {
	Tools          []string `json:"tools"`
	Probe          string   `json:"probe"`
	ExternalProbe  bool     `json:"externalProbe"`
	Socket         string   `json:"socket"`
	Hook           string   `json:"hook"`
	Rules          []Rule   `json:"rules"` // the Bash(…) rules; empty when a path cannot stand in one
	DirectDelivery bool     `json:"directDelivery"`

	ByTool []ToolGrant `json:"byTool"`
}

// Progress says how far an Apply has come.
type Progress struct {
	Done, Total int
	Path        string
}

func describe(built *plan.Plan, goal plan.Goal) *Plan {
	p := &Plan{
		Operation: goal.Operation, Reports: withoutRepeats(built.Reports), Messages: built.Messages,
		Changes: netChanges(slices.Concat(built.Steps, built.Tidy)), built: built, goal: goal,
	}
	connects := func(r Report) bool { return r.Outcome == Connected || r.Outcome == Unchanged }
	if goal.Operation == Setup && len(built.Grants) > 0 && slices.ContainsFunc(p.Reports, connects) {
		p.Grant = sumUp(goal.Choices, built.Grants)
	}
	return p
}

func sumUp(choices record.Choices, byTool []ToolGrant) *Grant {
	grant := &Grant{
		Tools: choices.Tools, Probe: choices.Probe, ExternalProbe: choices.ExternalProbe, Socket: choices.Socket,
		Rules: []Rule{}, DirectDelivery: choices.Options[record.DirectDelivery], ByTool: byTool,
	}
	for _, one := range byTool {
		grant.Hook = cmp.Or(grant.Hook, one.Hook)
		for _, rule := range one.Rules {
			if strings.HasPrefix(rule.Text, "Bash(") && !slices.Contains(grant.Rules, rule) {
				grant.Rules = append(grant.Rules, rule)
			}
		}
	}
	return grant
}

// withoutRepeats keeps a finding that several logins share, such as a managed setting, in the first report.
func withoutRepeats(reports []Report) []Report {
	seen := map[Finding]bool{}
	reports = append([]Report{}, reports...)
	for i := range reports {
		reports[i].Findings = slices.DeleteFunc(slices.Clone(reports[i].Findings), func(f Finding) bool {
			repeated := seen[f]
			seen[f] = true
			return repeated
		})
	}
	return reports
}

// OK reports whether no file is refused and no write has failed.
func (p *Plan) OK() bool {
	return !slices.ContainsFunc(p.Reports, func(r Report) bool { return r.Error != nil })
}

// Apply carries the plan out and returns it as carried out. When one tool's write fails, that
// tool is rolled back and reported as Failed, while the others stand. A cancelled context rolls
// everything back, unless the work is as good as done. The progress function may be nil.
func (p *Plan) Apply(ctx context.Context, progress func(Progress)) (*Plan, error) {
	var watcher plan.Watcher
	if progress != nil {
		watcher.Progress = func(done, total int, path string) { progress(Progress{done, total, path}) }
	}
	built, err := p.built.Apply(ctx, watcher)
	if err != nil {
		return nil, err
	}
	result := describe(built, p.goal)
	result.Applied = true
	result.Found = p.Found
	for i, report := range result.Reports { // drift is what has just been mended
		result.Reports[i].Findings = slices.DeleteFunc(report.Findings, func(f Finding) bool { return f.Repairable })
	}
	return result, nil
}
