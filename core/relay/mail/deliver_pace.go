package mail

import (
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/tools/tool"
)

// pace keeps deliveries to one inbox within its limits.
type pace struct {
	tool.Limits
	restedAt time.Time // when the whole burst is available again
	untaken  int       // deliveries since the session was last seen idle
}

// delay returns how long the next delivery to a session with that status must wait.
func (p *pace) delay(status api.Status, now time.Time) time.Duration {
	if status == api.StatusIdle {
		p.untaken = 0
	}
	if p.Backlog > 0 && p.untaken >= p.Backlog {
		return p.Interval
	}
	return max(0, p.restedAt.Sub(now.Add(time.Duration(p.Burst-1)*p.Interval)))
}

// count notes a delivery.
func (p *pace) count(now time.Time) {
	if p.restedAt.Before(now) {
		p.restedAt = now
	}
	p.restedAt = p.restedAt.Add(p.Interval)
	p.untaken++
}
