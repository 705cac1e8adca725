package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"agentrelay.invalid/relay/core/sys/proc"
)

const (
	// redialAfter is the pause between tries at a server whose backlog is full.
	redialAfter = 5 * time.Millisecond
	// maxStarts allows for a relay that answered Start, and then left or filled its backlog again.
	maxStarts = 5
	// silenceSteps splits the timeout into short read deadlines. If this process is suspended, as by
	// Ctrl-Z or a laptop's sleep, the whole suspension then uses up only one of them.
	silenceSteps = 10
)

func (e Endpoint) connect(ctx context.Context) (net.Conn, error) {
	timeout := cmp.Or(e.Timeout, DefaultTimeout)
	socket, err := e.dial(ctx, timeout)
	if err != nil {
		return nil, err
	}
	// Under /tmp, another user could have bound the path first.
	server, err := proc.PeerOf(socket)
	if err == nil && server.UID != os.Geteuid() && server.UID != 0 {
		err = fmt.Errorf("another user (uid %d) is listening on the socket", server.UID)
	}
	if err != nil {
		_ = socket.Close()
		return nil, err
	}
	return &idleTimeoutConn{Conn: socket, step: timeout / silenceSteps}, nil
}

// dial waits for a server whose backlog is full. Linux reports that as EAGAIN. macOS refuses the
// connection as it does for a dead server, and there it is Start that waits.
func (e Endpoint) dial(ctx context.Context, timeout time.Duration) (*net.UnixConn, error) {
	for starts, waited := 0, time.Duration(0); ; waited += redialAfter {
		socket, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: e.Socket})
		if IsDown(err) && e.Start != nil && starts < maxStarts {
			if err := e.Start(ctx); err != nil {
				return nil, err
			}
			starts++
			continue
		}
		if !errors.Is(err, syscall.EAGAIN) {
			return socket, err
		}
		if waited > timeout {
			return nil, ErrSilent
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(redialAfter):
		}
	}
}

// idleTimeoutConn fails a read once the server has neither read nor written for too long.
// net/http reads while it writes, so that also ends a write that is stuck.
type idleTimeoutConn struct {
	net.Conn
	step        time.Duration
	silentSteps atomic.Int32
}

func (c *idleTimeoutConn) Read(into []byte) (int, error) {
	for c.silentSteps.Store(0); c.silentSteps.Add(1) <= silenceSteps; {
		_ = c.SetReadDeadline(time.Now().Add(c.step)) // it fails only when the read will
		if n, err := c.Conn.Read(into); !errors.Is(err, os.ErrDeadlineExceeded) {
			return n, err
		}
	}
	return 0, ErrSilent
}

// Write leaves a failure for Read to report: a server may refuse before it has read the body,
// and its reason is worth more than a broken pipe.
func (c *idleTimeoutConn) Write(data []byte) (int, error) {
	if _, err := c.Conn.Write(data); err == nil {
		c.silentSteps.Store(0)
	}
	return len(data), nil
}
