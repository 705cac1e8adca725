package tui

import (
	"slices"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools/tool"
)

// installedStatus returns what is in place now, whatever this run's flags ask for. Where that cannot
// be told, nothing counts as in place, and so every rule is shown.
func installedStatus(h host.Host) core.Status {
	survey, err := core.Detect(h, tool.Request{})
	if err != nil {
		return core.Status{}
	}
	status, _ := survey.Status()
	return status
}

// newPartOf returns the part of a plan's grant that is not in place yet, or nil if all of it is.
func newPartOf(plan *core.Plan, now core.Status) *core.Grant {
	if plan.Grant == nil {
		return nil
	}
	inPlace := map[string]tool.Grant{}
	if now.Grant != nil {
		for _, one := range now.Grant.ByTool {
			inPlace[one.Tool] = one
		}
	}
	added := *plan.Grant
	added.ByTool = nil
	for _, one := range plan.Grant.ByTool {
		// A file that needs no edit counts as new all the same if this run is what puts it to use.
		files := slices.DeleteFunc(slices.Clone(plan.Reports), func(r tool.Report) bool {
			comesIntoUse := r.Outcome == tool.Connected || r.Outcome == tool.Unchanged && !isConnected(r.Path, now)
			return r.Tool != one.Tool || !comesIntoUse
		})
		if len(files) == 0 {
			continue
		}
		// The old grant counts only if every one of the tool's files holds it whole.
		old, known := inPlace[one.Tool]
		if known && !slices.ContainsFunc(files, func(file tool.Report) bool { return !isConnected(file.Path, now) }) {
			one.Rules = without(one.Rules, old.Rules)
			one.Terms = slices.DeleteFunc(without(one.Terms, old.Terms), func(term tool.Term) bool { return term.Option != "" && term.Exact == "" })
			if len(one.Rules)+len(one.Terms) == 0 {
				continue
			}
		}
		added.ByTool = append(added.ByTool, one)
	}
	if len(added.ByTool) == 0 {
		return nil
	}
	return &added
}

func isConnected(path string, now core.Status) bool {
	return slices.ContainsFunc(now.Reports, func(r tool.Report) bool { return r.Path == path && r.Outcome == tool.Connected })
}

func without[T comparable](all, unwanted []T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return slices.Contains(unwanted, one) })
}
