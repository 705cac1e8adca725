package health

import (
	"cmp"
	"fmt"

	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// Sessions returns a report for each of a tool's sessions that runs and cannot be reached.
func Sessions(t tool.Tool, env tool.Env) (reports []tool.Report) {
	finder, ok := t.(tool.Finder)
	if !ok {
		return nil
	}
	info := t.Info()
	for _, session := range finder.Sessions(env) {
		if session.Hidden && session.Note != "" {
			reports = append(reports, tool.Report{Tool: info.ID, Title: info.Title + " session", Outcome: tool.Skipped, Summary: session.Note})
		}
		if session.Hidden {
			continue
		}
		obstacle := obstacleOf(session, env.Host)
		if obstacle.Cause == "" {
			continue
		}
		summary, found := describeObstacle(session, obstacle)
		reports = append(reports, tool.Report{
			Tool: info.ID, Title: info.Title + " session", Path: session.Folder,
			Outcome: tool.Connected, Summary: summary, Findings: []problem.Finding{found},
		})
	}
	return reports
}

func obstacleOf(session tool.Session, h host.Host) tool.Obstacle {
	if session.Unreachable.Cause != "" || session.Inbox == nil {
		session.Unreachable.Refuses = true
		return session.Unreachable
	}
	if checker, ok := session.Inbox.(tool.InboxChecker); ok {
		if obstacle := checker.Check(); obstacle.Cause != "" {
			return obstacle
		}
	}
	return session.Inbox.Obstacle(h)
}

func describeObstacle(session tool.Session, obstacle tool.Obstacle) (summary string, found problem.Finding) {
	found = problem.Finding{Level: problem.Fault, Code: "session-unreachable", Hint: obstacle.Hint}
	summary = "cannot be reached"
	switch {
	case session.Foreign: // it may have ended long ago, and nothing here can tell
		found.Level = problem.Warning
	case obstacle.Temporary:
		found.Level = problem.Warning
	case !obstacle.Refuses:
		found.Code = "session-holds"
		summary = "holds messages for approval"
	}
	found.Cause = fmt.Sprintf("The session with pid %d %s: %s.", cmp.Or(session.Window, session.Process).PID, summary, obstacle.Cause)
	return summary, found
}
