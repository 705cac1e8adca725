// Package transport is one end of a link on a NATS server: the hub, or the person's own. JetStream
// queues the messages and state reports, its key-value store holds what each end says of itself, and its
// object store carries files. All of it is sealed: encrypted for the other end, and authenticated.
//
// Read conn.go first, then wire.go for what crosses a link. hub.go runs relay-hub. Subjects,
// keys and consumer names are part of the protocol, so they say "letter" for a Message and
// "receipts" for state reports.
package transport

import (
	"cmp"
	"context"
	"errors"
	"net"
	"strings"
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
	// retention bounds what an abandoned link leaves on a server. A sender sends again whatever
	// has expired.
	retention = 30 * 24 * time.Hour
)

// Conn is one end's connection to the NATS server. It never reconnects: after any failure, close
// it and open another.
type Conn struct {
	config link.Config
	sealer sealer
	ctx    context.Context
	fail   context.CancelCauseFunc

	conn    *nats.Conn
	js      jetstream.JetStream
	notes   jetstream.KeyValue
	objects map[link.End]jetstream.ObjectStore // by the end that fetches from it

	serverAhead time.Duration // how far the server's clock is ahead of ours
}

// Open connects to the config's server or, if it names none, to the hub over conn. It creates
// the link's stream and buckets if they are missing.
func Open(ctx context.Context, config link.Config, conn net.Conn) (*Conn, error) {
	keys, err := nkeys.FromCurveSeed([]byte(config.Key))
	if err != nil {
		return nil, err
	}
	c := &Conn{config: config, sealer: sealer{keys, config.PeerKey}, objects: map[link.End]jetstream.ObjectStore{}}
	c.ctx, c.fail = context.WithCancelCause(ctx)
	if config.Server != nil {
		c.conn, err = connectToServer(c.ctx, *config.Server, c.fail)
	} else {
		context.AfterFunc(c.ctx, func() { conn.Close() })
		c.conn, err = connectToHub(config, conn, c.fail)
	}
	if err != nil {
		c.fail(err)
		return nil, err
	}
	if err := c.prepare(); err != nil {
		c.fail(err)
		c.Close()
		return nil, context.Cause(c.ctx)
	}
	return c, nil
}

func (c *Conn) prepare() (err error) {
	ctx, cancel := context.WithTimeout(c.ctx, setupTimeout)
	defer cancel()
	c.js, err = jetstream.New(c.conn, jetstream.WithDefaultTimeout(transferTimeout),
		jetstream.WithPublishAsyncErrHandler(func(_ jetstream.JetStream, _ *nats.Msg, err error) { c.fail(err) }))
	if err != nil {
		return err
	}
	mail, err := c.js.CreateStream(ctx, jetstream.StreamConfig{
		Name: c.name("mail"), Subjects: []string{c.subject("mail", ">")}, Retention: jetstream.WorkQueuePolicy, MaxAge: retention,
	})
	if err != nil {
		return err
	}
	if now := mail.CachedInfo().TimeStamp; !now.IsZero() { // servers before 2.10 do not say
		c.serverAhead = time.Until(now)
	}
	if c.notes, err = c.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: c.name("notes")}); err != nil {
		return err
	}
	for _, end := range []link.End{link.Near, link.Far} {
		c.objects[end], err = c.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: c.name(string(end)), TTL: retention})
		if err != nil {
			return err
		}
	}
	return nil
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

// Close ends the connection, and every call that waits on it.
func (c *Conn) Close() {
	c.fail(nats.ErrConnectionClosed)
	c.conn.Close()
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

// consumeMail calls handle with the messages of a subject in order, and acknowledges each once handled.
func (c *Conn) consumeMail(name, subject string, handle func(jetstream.Msg) error) error {
	config := jetstream.ConsumerConfig{Durable: name, FilterSubject: subject, AckPolicy: jetstream.AckExplicitPolicy, AckWait: retention}
	return c.consume(c.ctx, c.name("mail"), config, func(message jetstream.Msg) error {
		if err := handle(message); err != nil {
			return err
		}
		return message.Ack()
	})
}

// consume runs until ctx ends or handle fails. The consumer is made anew, so that it starts with
// whatever an earlier connection left unacknowledged.
func (c *Conn) consume(ctx context.Context, stream string, config jetstream.ConsumerConfig, handle func(jetstream.Msg) error) error {
	config.Durable = string(c.here()) + "-" + config.Durable
	config.MemoryStorage = true
	if err := c.js.DeleteConsumer(ctx, stream, config.Durable); err != nil && !errors.Is(err, jetstream.ErrConsumerNotFound) {
		return err
	}
	consumer, err := c.js.CreateConsumer(ctx, stream, config)
	if err != nil {
		return err
	}
	messages, err := consumer.Messages(jetstream.PullMaxMessages(16), jetstream.PullExpiry(5*time.Minute),
		jetstream.PullHeartbeat(30*time.Second), jetstream.WithMessagesErrOnMissingHeartbeat(false))
	if err != nil {
		return err
	}
	defer messages.Stop()
	for {
		message, err := messages.Next(jetstream.NextContext(ctx))
		if err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		if err := handle(message); err != nil {
			return err
		}
	}
}
