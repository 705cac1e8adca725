package health

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// Links returns a report for each link to another machine.
func Links(h host.Host) (reports []tool.Report) {
	folder := host.FolderOf(h)
	names := link.Names(folder)
	if len(names) == 0 {
		return nil
	}
	states := linkStates(h)
	for _, name := range names {
		report := tool.Report{Tool: "link", Title: "Link to " + name, Outcome: tool.Connected}
		state, known := states[name]
		if _, err := link.Load(folder, name); err != nil {
			report.Refuse(problem.From(err))
			report.Summary = "cannot be used"
		} else if known {
			report.Summary, report.Findings = string(state.State), linkFindings(state)
		} else {
			report.Summary = "not running"
			report.Findings = []problem.Finding{{
				Level: problem.Warning, Code: "link-idle", Cause: "Nothing crosses the link until the relay runs.",
				Hint: "A new session starts it, and so does `relay links`.",
			}}
		}
		reports = append(reports, report)
	}
	return reports
}

// linkStates asks a running relay about its links, and returns them by name. It asks as the person, so that
// the links follow their ssh agent.
func linkStates(h host.Host) map[string]api.Link {
	states := map[string]api.Link{}
	ask := func(anonymous *client.Client, ctx context.Context) (api.Links, error) {
		return anonymous.From(h).Links(ctx)
	}
	// A relay that does not answer is a finding of its own.
	for _, state := range askRunning(host.FolderOf(h), ask).Links {
		states[state.Name] = state
	}
	return states
}

func linkFindings(state api.Link) []problem.Finding {
	found := problem.Finding{Level: problem.Warning, Code: "link-" + string(state.State), Hint: state.Hint}
	switch state.State {
	case api.LinkUp:
		return nil
	case api.LinkInvited:
		found.Cause = "Nobody has taken up the invitation yet."
		found.Hint = cmp.Or(found.Hint, "`relay link "+state.Name+"` shows it again.")
	case api.LinkConnecting:
		found.Cause = "The other machine has not answered yet."
		found.Hint = cmp.Or(found.Hint, "Look again in a few seconds.")
	default:
		found.Level = problem.Fault
		found.Cause = "The link is down: " + strings.TrimSuffix(state.Cause, ".") + "."
	}
	if state.Waiting > 0 {
		found.Cause += fmt.Sprintf(" Messages waiting to cross: %d.", state.Waiting)
	}
	return []problem.Finding{found}
}
