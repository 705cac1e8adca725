package exchange

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/remote"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/sys/problem"
)

// connectOnce gets a connection in the way that the config says, and returns why it ended.
func (l *runningLink) connectOnce(ctx context.Context) error {
	switch config := l.config(); {
	case config.Server != nil:
		return transport.Explain(config, l.runConnection(ctx, nil))
	case config.Via != nil:
		return l.runCommand(ctx)
	}
	return l.awaitCommand(ctx)
}

// runCommand runs at the near end. It starts the link's command, such as ssh, pipes that to the hub
// for the far end's NATS client, and connects this end to the hub too.
func (l *runningLink) runCommand(ctx context.Context) error {
	config := l.currentConfig()
	far, err := link.Dial(ctx, config)
	if err != nil {
		return err
	}
	defer far.Close()
	forFar, err := l.hub.Connect(config)
	if err != nil {
		return err
	}
	defer forFar.Close()
	forNear, err := l.hub.Connect(config)
	if err != nil {
		return err
	}
	defer forNear.Close()

	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	go func() { fail(passFromFar(forFar, far, fail)) }()
	go func() {
		if _, err := io.Copy(far, forFar); err == nil { // otherwise passFromFar has the cause
			fail(errors.New("the hub ended the connection"))
		}
	}()
	err = l.runConnection(ctx, forNear)
	if failure := forNear.Failure(); failure != nil {
		return failure
	}
	if transport.IsFull(err) {
		return &problem.Error{Code: transport.CodeHub, Cause: fmt.Errorf("the hub could not write: %w", err), Hint: "Make room on this disk. The link tries again by itself."}
	}
	return cmp.Or(context.Cause(ctx), err)
}

// passFromFar copies the far end's bytes to the hub until either side ends. The far end sends pings,
// so silence means that the network has been cut.
func passFromFar(to io.Writer, far *remote.Conn, fail func(error)) error {
	silence := time.AfterFunc(transport.IdleTimeout, func() {
		fail(problem.New("", transport.ErrSilent, "Check the network, and that the other machine is awake. The link comes back by itself."))
	})
	defer silence.Stop()
	for buffer := make([]byte, 64<<10); ; {
		n, err := far.Read(buffer)
		if err != nil {
			return far.Err()
		}
		silence.Reset(transport.IdleTimeout)
		if _, err := to.Write(buffer[:n]); err != nil {
			return errors.New("the hub ended the connection")
		}
	}
}

// awaitCommand runs at the far end, which cannot dial. It serves the next connection that the near
// end's command brings.
func (l *runningLink) awaitCommand(ctx context.Context) error {
	absent := problem.Coded(codeAbsent, l.name+" is not connected, and this machine cannot call it",
		"It connects whenever its relay runs. If it is on, run `relay status` there.")
	l.setDown(absent)
	select {
	case <-ctx.Done():
	case conn := <-l.attached:
		defer conn.Close()
		l.setState(api.LinkConnecting, nil)
		_ = l.runConnection(ctx, conn) // the near end knows more of the cause
	}
	return absent
}

// reserve waits for the current connection to end, as a dead one does within transport.IdleTimeout, and
// returns a function that takes the next connection.
func (l *runningLink) reserve(ctx context.Context) (take func(net.Conn), err error) {
	ctx, cancel := context.WithTimeout(ctx, transport.IdleTimeout+time.Second)
	defer cancel()
	if c := l.connection.Load(); c != nil {
		select {
		case <-c.ctx.Done():
		case <-ctx.Done():
			return nil, problem.Refuse(http.StatusConflict, link.CodeCopied, "", "the link is in use")
		}
	}
	return func(conn net.Conn) {
		select {
		case l.attached <- conn:
		case <-l.stopped:
			conn.Close()
		case <-time.After(transport.IdleTimeout):
			conn.Close()
		}
	}, nil
}

// awaitInvitee waits for the invitation to be taken up, and saves the key that comes. The link
// is then started anew, as for any changed config.
func (c *connection) awaitInvitee() error {
	c.setState(api.LinkInvited, nil)
	peerKey, err := c.conn.AwaitJoin()
	if err != nil {
		return err
	}
	config, err := link.Load(c.Folder, c.name)
	if err != nil {
		return err
	}
	if config.ID == c.config().ID {
		config.PeerKey = peerKey
		if err := link.Save(c.Folder, config); err != nil {
			return err
		}
	}
	go c.reload() // which waits for this link to stop
	<-c.ctx.Done()
	return nil
}
