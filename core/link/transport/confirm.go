package transport

import (
	"errors"
	"time"
)

const (
	// answerTimeout is how long a server may take to confirm a write that it has received.
	answerTimeout = 10 * time.Second
	// idleBytes is more than a connection sends in that time when it uploads nothing.
	idleBytes = 64 << 10
)

// errUnanswered is the only sign of a server whose disk is full.
var errUnanswered = errors.New("the server takes writes and does not confirm them")

// expectAnswer ends the connection if a write has reached the server and gets no answer. A plain
// timeout would also end a write that is only slow to cross the network.
func expectAnswer[T any](c *Conn, answered <-chan T) {
	answeredWithin := func(wait time.Duration) bool {
		select {
		case <-answered:
		case <-c.ctx.Done():
		case <-time.After(wait):
			return false
		}
		return true
	}
	for !answeredWithin(time.Second) {
		sent := c.conn.Stats().OutBytes
		if c.conn.FlushTimeout(transferTimeout) != nil || answeredWithin(answerTimeout) {
			return
		}
		// Once the server's pong is here, so is any answer that it gave before.
		if c.conn.FlushTimeout(transferTimeout) != nil || answeredWithin(time.Second) {
			return
		}
		if c.conn.Stats().OutBytes-sent < idleBytes {
			c.fail(errUnanswered)
		}
	}
}

// write runs a call that blocks until the server confirms it, and ends the connection if the server never does.
func (c *Conn) write(call func() error) error {
	returned := make(chan struct{})
	defer close(returned)
	go expectAnswer(c, returned)
	return call()
}
