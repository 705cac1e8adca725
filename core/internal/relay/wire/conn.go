package wire

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"syscall"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/peer"
)

const (
	// redialAfter is the pause between tries at a server whose backlog is full.
	redialAfter = 5 * time.Millisecond
	// maxStarts allows for a relay that answered Start, and then left or filled its backlog again.
	maxStarts = 5
)

// conn is a connection on which no read or write outlasts the context or the client's patience.
type conn struct {
	socket   *net.UnixConn
	ctx      context.Context
	patience time.Duration
	unwatch  func() bool
	writeErr error
}

func (c Client) connect(ctx context.Context) (*conn, error) {
	patience := cmp.Or(c.Patience, DefaultPatience)
	socket, err := c.dial(ctx, patience)
	if err != nil {
		return nil, err
	}
	// Under /tmp, another user could have bound the path first.
	server, err := peer.Of(socket)
	if err == nil && server.UID != os.Geteuid() && server.UID != 0 {
		err = fmt.Errorf("another user (uid %d) is listening on the socket", server.UID)
	}
	if err != nil {
		_ = socket.Close()
		return nil, err
	}
	unwatch := context.AfterFunc(ctx, func() { _ = socket.Close() })
	return &conn{socket: socket, ctx: ctx, patience: patience, unwatch: unwatch}, nil
}

// dial waits for a server whose backlog is full. Linux reports that as EAGAIN. macOS refuses the
// connection as it does for a dead server, and there it is Start that waits.
func (c Client) dial(ctx context.Context, patience time.Duration) (*net.UnixConn, error) {
	giveUp := time.Now().Add(patience)
	for starts := 0; ; {
		socket, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: c.Socket})
		if IsDown(err) && c.Start != nil && starts < maxStarts {
			if err := c.Start(ctx); err != nil {
				return nil, err
			}
			starts++
			continue
		}
		if !errors.Is(err, syscall.EAGAIN) {
			return socket, err
		}
		if time.Now().After(giveUp) {
			return nil, ErrSilent
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(redialAfter):
		}
	}
}

func (c *conn) exchange(request *http.Request) (*http.Response, error) {
	switch err := request.Write(c); {
	case err == nil:
	case c.writeErr == nil: // the body could not be read
		return nil, err
	case errors.Is(c.writeErr, ErrSilent):
		return nil, c.writeErr
	default:
		// A server may refuse before it has read the body, and its reason beats a broken pipe.
		_ = c.socket.CloseWrite()
	}
	return http.ReadResponse(bufio.NewReader(c), request)
}

func (c *conn) Read(into []byte) (int, error) {
	_ = c.socket.SetReadDeadline(time.Now().Add(c.patience)) // it fails only when the read will
	n, err := c.socket.Read(into)
	return n, c.explain(err)
}

func (c *conn) Write(data []byte) (int, error) {
	_ = c.socket.SetWriteDeadline(time.Now().Add(c.patience)) // it fails only when the write will
	n, err := c.socket.Write(data)
	c.writeErr = c.explain(err)
	return n, c.writeErr
}

func (c *conn) Close() error {
	c.unwatch()
	return c.socket.Close()
}

func (c *conn) explain(err error) error {
	switch {
	case err != nil && c.ctx.Err() != nil:
		return c.ctx.Err()
	case errors.Is(err, os.ErrDeadlineExceeded):
		return ErrSilent
	}
	return err
}
