package transport

import (
	"context"
	"time"

	"github.com/nats-io/nats.go"

	"agentrelay.invalid/relay/core/link"
)

// twinTimeout is spent only when the server still counts a connection of ours that was cut.
const twinTimeout = 2 * time.Second

// Claim fails if this end of the link is connected to the server already, from another machine.
func (c *Conn) Claim() error {
	subject := c.subject("claim", string(c.here()))
	if _, err := c.conn.Request(subject, nil, twinTimeout); err == nil {
		return link.InUse(c.record.Name)
	}
	_, err := c.conn.Subscribe(subject, func(question *nats.Msg) {
		_ = question.Respond(nil) // it fails only as the connection ends
	})
	return err
}

// Pulse says whether the other end is connected to the server, at each change and until the
// channel ends. The hub needs no pulse: there the other end is present while the command runs.
func (c *Conn) Pulse(present func(bool)) error {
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
			absent.Reset(Silence)
			if !isPresent {
				isPresent = true
				present(true)
				err = beat() // so that one who has just come need not wait for the next
			}
		}
	}
	return err
}
