package transport

import (
	"context"
	"time"

	"github.com/nats-io/nats.go"

	"agentrelay.invalid/relay/core/link"
)

// claimTimeout is how long ClaimEnd waits for another machine to answer. With no other subscriber the
// server refuses at once, so the wait happens only while it still counts a cut connection of ours.
const claimTimeout = 2 * time.Second

// ClaimEnd fails if this end of the link is connected to the server already, from another machine.
func (c *Conn) ClaimEnd() error {
	subject := c.subject("claim", string(c.here()))
	if _, err := c.conn.Request(subject, nil, claimTimeout); err == nil {
		return link.InUse(c.config.Name)
	}
	_, err := c.conn.Subscribe(subject, func(question *nats.Msg) {
		_ = question.Respond(nil) // it fails only as the connection ends
	})
	return err
}

// Heartbeat exchanges heartbeats with the other end, and calls present whenever that end connects to the
// server or drops off, until the connection ends. A link through the hub needs no heartbeats: its other
// end is present for as long as the command runs.
func (c *Conn) Heartbeat(present func(bool)) error {
	heard := make(chan *nats.Msg, 16)
	if _, err := c.conn.ChanSubscribe(c.subject("pulse", string(c.here())), heard); err != nil {
		return err
	}
	beat := func() error { return c.conn.Publish(c.subject("pulse", string(c.there())), nil) }
	ticks := time.Tick(pingInterval)
	absent := time.NewTimer(pingInterval)
	isPresent := false
	err := beat()
	for err == nil {
		select {
		case <-c.ctx.Done():
			return context.Cause(c.ctx)
		case <-ticks:
			err = beat()
		case <-absent.C:
			isPresent = false
			present(false)
		case <-heard:
			absent.Reset(IdleTimeout)
			if !isPresent {
				isPresent = true
				present(true)
				err = beat() // so that an end that has just connected need not wait for the next
			}
		}
	}
	return err
}
