package health

import (
	"cmp"
	"fmt"
	"strings"

	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/relay/link"
	"agentrelay.invalid/relay/core/internal/relay/wire"
	"agentrelay.invalid/relay/core/internal/tool"
)

// Links returns a report for each link to another machine.
func Links(folder host.Folder) (reports []tool.Report) {
	names := link.Names(folder)
	if len(names) == 0 {
		return nil
	}
	states := LinkStates(folder)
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
			report.Findings = []finding.Finding{{
				Level: finding.Warning, Code: "link-idle", Cause: "Nothing crosses the link until the relay runs.",
				Fix: "A new session starts it, and so does `relay links`.",
			}}
		}
		reports = append(reports, report)
	}
	return reports
}

// LinkStates asks a running relay about its links, and returns them by name.
func LinkStates(folder host.Folder) map[string]wire.Link {
	states := map[string]wire.Link{}
	// A relay that does not answer is a finding of its own.
	for _, state := range askRunning[wire.Links](folder, "/links").Links {
		states[state.Name] = state
	}
	return states
}

func linkFindings(state wire.Link) []finding.Finding {
	found := finding.Finding{Level: finding.Warning, Code: "link-" + string(state.State), Fix: state.Cure}
	switch state.State {
	case wire.LinkUp:
		return nil
	case wire.LinkInvited:
		found.Cause = "Nobody has taken up the invitation yet."
		found.Fix = cmp.Or(found.Fix, "`relay link "+state.Name+"` shows it again.")
	case wire.LinkConnecting:
		found.Cause = "The other machine has not answered yet."
		found.Fix = cmp.Or(found.Fix, "Look again in a few seconds.")
	default:
		found.Level = finding.Fault
		found.Cause = "The link is down: " + strings.TrimSuffix(state.Cause, ".") + "."
	}
	if state.Waiting > 0 {
		found.Cause += fmt.Sprintf(" Messages waiting to cross: %d.", state.Waiting)
	}
	return []finding.Finding{found}
}
