package transport

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// answerTimeout is how long a server may take to answer a request that it has received.
	answerTimeout = 10 * time.Second
	// RoomRetry is the pause before a write that found no room is tried again.
	RoomRetry = time.Second
)

var (
	errUnanswered = errors.New("the server takes requests and does not answer them")
	// errUnconfirmed is the only sign of a single server whose disk is full.
	errUnconfirmed = errors.New("the server takes writes and does not confirm them")
)

// request runs a call that waits for one answer from the server, and ends the connection if none comes.
func (c *Conn) request(call func() error) error { return c.expectAnswer(errUnanswered, call) }

// confirmed is request for a write.
func (c *Conn) confirmed(call func() error) error {
	if c.conn.ConnectedClusterName() != "" { // there, a write is lost whenever its stream changes leader
		return c.request(call)
	}
	return c.expectAnswer(errUnconfirmed, call)
}

// expectAnswer ends the connection if a request has reached the server and gets no answer. A plain
// timeout would also end one that is only slow to cross the network.
func (c *Conn) expectAnswer(silence error, call func() error) error {
	waiting, answered := context.WithCancel(c.ctx)
	defer answered()
	stillWaitsAfter := func(pause time.Duration) bool {
		if c.conn.FlushTimeout(transferTimeout) != nil {
			return false
		}
		select {
		case <-waiting.Done():
			return false
		case <-time.After(pause):
			return true
		}
	}
	defer time.AfterFunc(time.Second, func() {
		// The first pong shows that the server has the request. Any answer comes before the second.
		if stillWaitsAfter(answerTimeout) && stillWaitsAfter(time.Second) {
			c.fail(silence)
		}
	}).Stop()
	if err := call(); err != nil {
		return cmp.Or(context.Cause(c.ctx), err)
	}
	return nil
}

// awaitAck waits for the server's answer to an asynchronous write.
func (c *Conn) awaitAck(ack jetstream.PubAckFuture) error {
	return c.confirmed(func() error {
		select {
		case <-ack.Ok():
			return nil
		case err := <-ack.Err():
			return err
		case <-c.ctx.Done():
			return c.ctx.Err()
		}
	})
}

// write runs a call that blocks until the server confirms it, and repeats it for as long as a quota is
// full. To end the connection then would also end the receiving that makes room.
func (c *Conn) write(call func() error) error {
	err := c.confirmed(call)
	if !IsOverQuota(err) {
		return err
	}
	defer c.WaitsForRoom(err)()
	for IsOverQuota(err) {
		select {
		case <-c.ctx.Done():
			return err
		case <-time.After(RoomRetry):
			err = c.confirmed(call)
		}
	}
	return err
}

// WaitsForRoom makes NoRoom report a refusal, until the function that it returns is called.
func (c *Conn) WaitsForRoom(refusal error) (done func()) {
	c.waitingForRoom.Store(&refusal, refusal)
	c.OnRoomChange()
	return func() {
		c.waitingForRoom.Delete(&refusal)
		c.OnRoomChange()
	}
}

// NoRoom returns the refusal of a write that waits for room on the server, or nil if none waits.
func (c *Conn) NoRoom() error {
	for _, refusal := range c.waitingForRoom.Range {
		return refusal.(error)
	}
	return nil
}
