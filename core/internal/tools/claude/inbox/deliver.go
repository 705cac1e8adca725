package inbox

import (
	"encoding/json"
	"net"
	"time"
)

// What this file knows of the inbox was measured, and is not in Claude Code's documentation.
const (
	protocol = 1 // the peerProtocol that Deliver speaks

	// Claude Code silently drops what comes faster than a burst of 30 and then one every 2 s,
	// or overfills a queue of 50. These leave a margin.
	burst    = 28
	interval = 2100 * time.Millisecond
	backlog  = 45

	writeTimeout = time.Second
)

// Deliver writes text to the session's inbox. Claude Code confirms nothing.
func (s Session) Deliver(text string) error {
	conn, err := net.DialTimeout("unix", s.Socket, writeTimeout)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(writeTimeout)); err != nil {
		return err
	}
	return json.NewEncoder(conn).Encode(map[string]any{
		"type":    "user",
		"message": map[string]string{"role": "user", "content": text},
	})
}

// Pace keeps deliveries to one inbox within what it will take. The zero value is rested.
type Pace struct {
	restedAt time.Time // when the whole burst is available again
	untaken  int       // deliveries since the session was last seen idle
}

// Delay returns how long the next delivery must wait.
func (p *Pace) Delay(s Session, now time.Time) time.Duration {
	if s.Status == "idle" {
		p.untaken = 0
	}
	if p.untaken >= backlog {
		return interval
	}
	return max(0, p.restedAt.Sub(now.Add((burst-1)*interval)))
}

// Count notes a delivery.
func (p *Pace) Count(now time.Time) {
	if p.restedAt.Before(now) {
		p.restedAt = now
	}
	p.restedAt = p.restedAt.Add(interval)
	p.untaken++
}
