package core

import (
	"cmp"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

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

// summarize fills in what the person is shown of the plan's steps and grants.
func (p *Plan) summarize() {
	p.Reports = withoutRepeats(p.Reports)
	p.Changes = netChanges(slices.Concat(p.steps, p.cleanup))
	p.Grant = nil
	connects := func(r tool.Report) bool { return r.Outcome == tool.Connected || r.Outcome == tool.Unchanged }
	if p.Operation == record.Setup && len(p.grants) > 0 && slices.ContainsFunc(p.Reports, connects) {
		p.Grant = combineGrants(p.goal.choices, p.grants)
	}
}

func combineGrants(choices record.Choices, byTool []tool.Grant) *Grant {
	all := &Grant{
		Tools: choices.Tools, Probe: choices.Probe, ExternalProbe: choices.ExternalProbe, Socket: choices.Socket,
		Rules: []grant.Rule{}, DirectDelivery: choices.Options[record.DirectDelivery], ByTool: byTool,
	}
	for _, one := range byTool {
		all.Hook = cmp.Or(all.Hook, one.Hook)
		for _, rule := range one.Rules {
			if strings.HasPrefix(rule.Text, "Bash(") && !slices.Contains(all.Rules, rule) {
				all.Rules = append(all.Rules, rule)
			}
		}
	}
	return all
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
