package health

import (
	"cmp"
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
func Links(folder host.Folder) (reports []tool.Report) {
	names := link.Names(folder)
	if len(names) == 0 {
		return nil
	}
	states := linkStates(folder)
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

// linkStates asks a running relay about its links, and returns them by name.
func linkStates(folder host.Folder) map[string]api.Link {
	states := map[string]api.Link{}
	// A relay that does not answer is a finding of its own.
	for _, state := range askRunning(folder, (*client.Client).Links).Links {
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
