package health

import (
	"fmt"

	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/tool"
)

// Sessions returns a report for each of a tool's sessions that runs and cannot be reached.
func Sessions(t tool.Tool, env tool.Env) (reports []tool.Report) {
	finder, ok := t.(tool.Finder)
	if !ok {
		return nil
	}
	info := t.Info()
	for _, session := range finder.Sessions(env) {
		if session.Hidden {
			continue
		}
		obstacle := session.Unreachable
		obstacle.Refuses = true
		if obstacle.Cause == "" && session.Inbox != nil {
			obstacle = session.Inbox.Obstacle(env.Host)
		}
		if obstacle.Cause == "" {
			continue
		}
		summary, finding := describe(session, obstacle)
		reports = append(reports, tool.Report{
			Tool: info.ID, Title: info.Title + " session", Path: session.Folder,
			Outcome: tool.Connected, Summary: summary, Findings: []problem.Finding{finding},
		})
	}
	return reports
}

func describe(session tool.Session, obstacle tool.Obstacle) (summary string, finding problem.Finding) {
	finding = problem.Finding{Level: problem.Fault, Code: "session-unreachable", Fix: obstacle.Fix}
	summary = "cannot be reached"
	switch {
	case session.Foreign: // it may have ended long ago, and nothing here can tell
		finding.Level = problem.Warning
	case !obstacle.Refuses:
		finding.Code = "session-holds"
		summary = "holds messages for approval"
	}
	finding.Cause = fmt.Sprintf("The session with pid %d %s: %s.", session.Process.PID, summary, obstacle.Cause)
	return summary, finding
}
