package core

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// Plan is what a run will do, or has done. The preview and the apply use this same value.
type Plan struct {
	Operation record.Operation `json:"operation"`
	Applied   bool             `json:"applied"`
	Found     []tool.Target    `json:"found,omitempty"` // what a setup could connect, as it was ticked
	Grant     *Grant           `json:"grant,omitempty"` // nil unless something is connected afterwards
	Reports   []tool.Report    `json:"reports"`
	Changes   []Change         `json:"changes"`
	Messages  int              `json:"messagesRemoved"`

	// Fault is for tests. If it is set, Apply calls it before each file operation, which fails with its error.
	Fault func(op, path string) error `json:"-"`

	built *stepList
	goal  goal
}

// Grant is what connected sessions may do without asking.
type Grant struct {
	Tools          []string     `json:"tools"`
	Probe          string       `json:"probe"`
	ExternalProbe  bool         `json:"externalProbe"`
	Socket         string       `json:"socket"`
	Hook           string       `json:"hook"`
	Rules          []grant.Rule `json:"rules"` // the Bash(…) rules; empty when a path cannot stand in one
	DirectDelivery bool         `json:"directDelivery"`

	ByTool []tool.Grant `json:"byTool"`
}

// Progress says how far an Apply has come.
type Progress struct {
	Done, Total int
	Path        string
}

func describe(built *stepList, goal goal) *Plan {
	p := &Plan{
		Operation: goal.Operation, Reports: withoutRepeats(built.Reports), Messages: built.Messages,
		Changes: netChanges(slices.Concat(built.Steps, built.Tidy)), built: built, goal: goal,
	}
	connects := func(r tool.Report) bool { return r.Outcome == tool.Connected || r.Outcome == tool.Unchanged }
	if goal.Operation == record.Setup && len(built.Grants) > 0 && slices.ContainsFunc(p.Reports, connects) {
		p.Grant = sumUp(goal.Choices, built.Grants)
	}
	return p
}

func sumUp(choices record.Choices, byTool []tool.Grant) *Grant {
	grant := &Grant{
		Tools: choices.Tools, Probe: choices.Probe, ExternalProbe: choices.ExternalProbe, Socket: choices.Socket,
		Rules: []grant.Rule{}, DirectDelivery: choices.Options[record.DirectDelivery], ByTool: byTool,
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
func withoutRepeats(reports []tool.Report) []tool.Report {
	seen := map[problem.Finding]bool{}
	reports = append([]tool.Report{}, reports...)
	for i := range reports {
		reports[i].Findings = slices.DeleteFunc(slices.Clone(reports[i].Findings), func(f problem.Finding) bool {
			repeated := seen[f]
			seen[f] = true
			return repeated
		})
	}
	return reports
}

// OK reports whether no file is refused and no write has failed.
func (p *Plan) OK() bool {
	return !slices.ContainsFunc(p.Reports, func(r tool.Report) bool { return r.Error != nil })
}

// Probe returns the path of the probe that sessions run once the plan is applied.
func (p *Plan) Probe() string { return p.goal.Choices.Probe }

// Check fails with txn.ErrChanged if a file has changed since the plan was made. Apply checks that too.
func (p *Plan) Check() error { return p.built.Check() }

// Apply carries the plan out and returns it as carried out. When one tool's write fails, that
// tool is rolled back and reported as Failed, while the others stand. A cancelled context rolls
// everything back, unless the work is as good as done. The progress function may be nil.
func (p *Plan) Apply(ctx context.Context, progress func(Progress)) (*Plan, error) {
	watcher := watcher{Fault: p.Fault}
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
		result.Reports[i].Findings = slices.DeleteFunc(report.Findings, func(f problem.Finding) bool { return f.Repairable })
	}
	return result, nil
}
