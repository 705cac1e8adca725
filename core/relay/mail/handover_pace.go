package mail

import (
	"time"

	"golang.org/x/time/rate"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/tools/tool"
)

// pace keeps hand-overs to one inbox within the inbox's limits.
type pace struct {
	limits  tool.Limits
	rate    *rate.Limiter
	backlog int // hand-overs since the session was last seen idle, which its tool may still be queueing
}

func newPace(limits tool.Limits) pace {
	return pace{limits: limits, rate: rate.NewLimiter(rate.Every(limits.Interval), max(limits.Burst, 1))}
}

// delay returns how long the next hand-over to a session with that status must wait.
func (p *pace) delay(status api.Status, now time.Time) time.Duration {
	if status == api.StatusIdle {
		p.backlog = 0
	}
	if p.limits.Backlog > 0 && p.backlog >= p.limits.Backlog {
		return p.limits.Interval
	}
	next := p.rate.ReserveN(now, 1)
	defer next.CancelAt(now) // only a hand-over that succeeds is counted
	return next.DelayFrom(now)
}

// count notes a hand-over.
func (p *pace) count(now time.Time) {
	p.rate.ReserveN(now, 1)
	p.backlog++
}
