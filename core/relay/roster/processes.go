package roster

import (
	"slices"
	"sync"

	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/tools/tool"
)

// SessionsIn returns the sessions that a process runs, and whether it runs any, hidden ones included.
func (v View) SessionsIn(process proc.Process) (sessions []*Agent, runsAny bool) {
	sessions = v.where(func(a *Agent) bool { return a.Process == process && a.Live && !a.Foreign })
	for _, hidden := range v.hidden {
		if slices.Contains(hidden, process) {
			return sessions, true
		}
	}
	return sessions, len(sessions) > 0
}

// LeadOf returns the session whose teammate is the first among some processes. See tool.TeamLead.
func (v View) LeadOf(processes []proc.Process) (Agent, bool) {
	for _, process := range processes {
		arguments := sync.OnceValue(process.Arguments)
		for i := range v.agents {
			if lead, canLead := v.agents[i].Inbox.(tool.TeamLead); canLead && lead.Leads(arguments()) {
				return v.agents[i], true
			}
		}
	}
	return Agent{}, false
}

// IsStartedBySession reports whether a process descends from one that runs sessions.
func (v View) IsStartedBySession(process proc.Process) bool {
	for ancestor := range proc.Lineage(process.PID) {
		if _, runsAny := v.SessionsIn(ancestor); runsAny && ancestor != process {
			return true
		}
	}
	return false
}
