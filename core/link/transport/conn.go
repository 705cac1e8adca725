// Package transport is one end of a link on a NATS server: the hub, or the person's own. JetStream
// queues the messages and state reports, its key-value store holds what each end says of itself, and its
// object store carries files. All of it is sealed: encrypted for the other end, and authenticated.
//
// Read conn.go first, then wire.go for what crosses a link. streams.go and quota.go fit a link to
// an account, and hub.go runs relay-hub. Subjects, keys and consumer names are part of the
// protocol, so they say "letter" for a Message and "receipts" for state reports.
package transport

import (
	"context"
	"errors"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nkeys"

	"agentrelay.invalid/relay/core/link"
)

const (
	setupTimeout = 20 * time.Second
	// transferTimeout allows for a request that waits behind a large file. A network cut is
	// noticed much sooner: see IdleTimeout.
	transferTimeout = 30 * time.Minute
)

// Conn is one end's connection to the NATS server. It never reconnects: after any failure, close
// it and open another.
type Conn struct {
	// OnRoomChange is called when NoRoom may have changed. Set it before the first write.
	OnRoomChange func()

	config  link.Config
	sealer  sealer
	ctx     context.Context
	fail    context.CancelCauseFunc
	closing sync.Once

	conn    *nats.Conn
	js      jetstream.JetStream
	streams map[string]jetstream.Stream // by name
	notes   jetstream.KeyValue

	serverAhead    time.Duration // how far the server's clock is ahead of ours
	window         Load
	waitingForRoom sync.Map // the refusals of the writes that wait

	// These belong to the one goroutine that enqueues messages.
	unconfirmed   []enqueued
	refusedUpload refusedUpload
}

// Open connects to the config's server or, if it names none, to the hub over conn. It creates
// the link's streams if they are missing.
func Open(ctx context.Context, config link.Config, conn net.Conn) (*Conn, error) {
	keys, err := nkeys.FromCurveSeed([]byte(config.Key))
	if err != nil {
		return nil, err
	}
	c, err := connect(ctx, config, conn)
	if err != nil {
		return nil, err
	}
	c.sealer = sealer{keys, config.PeerKey}
	if err := c.prepare(); err != nil {
		c.fail(err)
		c.Close()
		return nil, c.Cause()
	}
	return c, nil
}

func connect(ctx context.Context, config link.Config, conn net.Conn) (_ *Conn, err error) {
	c := &Conn{config: config, streams: map[string]jetstream.Stream{}, OnRoomChange: func() {}}
	c.ctx, c.fail = context.WithCancelCause(ctx)
	if config.Server != nil {
		c.conn, err = connectToServer(c.ctx, *config.Server, c.fail)
	} else {
		context.AfterFunc(c.ctx, func() { conn.Close() })
		c.conn, err = connectToHub(config, conn, c.fail)
	}
	if err == nil {
		c.js, err = jetstream.New(c.conn, jetstream.WithDefaultTimeout(transferTimeout))
	}
	if err != nil {
		c.fail(err)
		return nil, err
	}
	return c, nil
}

func (c *Conn) prepare() error {
	account, err := c.account() // first, so that a stream which the other end makes meanwhile is not counted twice
	if err != nil {
		return err
	}
	missing, err := c.findStreams()
	if err != nil {
		return err
	}
	if len(missing) > 0 {
		layout, err := c.chooseLayout(account, len(missing))
		if err != nil {
			return err
		}
		if err := c.createStreams(missing, layout); err != nil {
			return err
		}
	}
	if now := c.mail().CachedInfo().TimeStamp; !now.IsZero() { // servers before 2.10 do not say
		c.serverAhead = time.Until(now)
	}
	c.window = c.windowIn(account)
	// A direct get goes to any replica, even one that hangs or lags. The library asks the leader if it sees no such permission.
	if files := &c.files(c.here()).CachedInfo().Config; files.Replicas > 1 {
		files.AllowDirect = false
	}
	return c.request(func() (err error) {
		c.notes, err = c.js.KeyValue(c.ctx, c.name("notes"))
		return err
	})
}

func (c *Conn) name(part string) string { return "relay-" + c.config.ID + "-" + part }

func (c *Conn) subject(parts ...string) string {
	return "relay." + c.config.ID + "." + strings.Join(parts, ".")
}

func (c *Conn) here() link.End  { return c.config.End }
func (c *Conn) there() link.End { return c.config.End.Other() }

// Context ends when the connection has failed or been closed. Its cause is the first failure.
func (c *Conn) Context() context.Context { return c.ctx }

// Fail ends the connection, unless it has ended already.
func (c *Conn) Fail(cause error) { c.fail(cause) }

// Cause returns why the connection has ended. After a silence, the NATS client tells each of its
// callers only that the connection is closed.
func (c *Conn) Cause() error {
	cause := context.Cause(c.ctx)
	if errors.Is(cause, nats.ErrConnectionClosed) && c.wentSilent() {
		return ErrSilent
	}
	return cause
}

func (c *Conn) wentSilent() bool { return errors.Is(c.conn.LastError(), ErrSilent) }

// Close ends the connection, and every call that waits on it.
func (c *Conn) Close() {
	c.closing.Do(func() {
		c.fail(nats.ErrConnectionClosed)
		c.conn.Close()
		if c.config.Server != nil && c.wentSilent() {
			passOverNode(c.config.Server.URL)
		}
	})
}

// DeleteQueues deletes the link's messages and files from the server.
func (c *Conn) DeleteQueues(ctx context.Context) error {
	return errors.Join(
		c.js.DeleteObjectStore(ctx, c.name(string(link.Near))),
		c.js.DeleteObjectStore(ctx, c.name(string(link.Far))),
		c.js.DeleteStream(ctx, c.name("mail")))
}

// Erase deletes all that a config's server holds for the link. It makes a connection of its own,
// since a connection that is in use fails as soon as its stream is deleted.
func Erase(ctx context.Context, config link.Config) error {
	ctx, cancel := context.WithTimeout(ctx, setupTimeout)
	defer cancel()
	c, err := Open(ctx, config, nil)
	if err != nil {
		return err
	}
	defer c.Close()
	return errors.Join(c.js.DeleteKeyValue(ctx, c.name("notes")), c.DeleteQueues(ctx))
}
