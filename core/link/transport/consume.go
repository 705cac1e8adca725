package transport

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// consumerHeartbeat is how often the server shows that it still has a consumer. Two that are missed end the connection.
	consumerHeartbeat = 10 * time.Second
	// ackWait is when the server delivers a message again. That reveals a delivery which was lost with none behind it.
	ackWait = 15 * time.Second
)

// errConsumerLost ends the connection, and the next one makes the consumer again.
var errConsumerLost = errors.New("the server has stopped delivering")

// consumeMail calls handle with the messages of a subject in order, and acknowledges each once handled.
func (c *Conn) consumeMail(name, subject string, handle func(jetstream.Msg) error) error {
	config := jetstream.ConsumerConfig{Durable: name, FilterSubject: subject, AckPolicy: jetstream.AckExplicitPolicy, AckWait: ackWait}
	var handled uint64
	return c.consume(c.ctx, c.name("mail"), config, func(message jetstream.Msg) error {
		stored, err := message.Metadata()
		if err != nil {
			return err
		}
		if stored.Sequence.Stream > handled { // otherwise it was delivered again while it waited its turn
			if err := handle(message); err != nil {
				return err
			}
			handled = stored.Sequence.Stream
		}
		return message.Ack()
	})
}

// consume runs until ctx ends, handle fails, or the server loses the consumer or one of its deliveries.
// The consumer is made anew, so that it starts with whatever an earlier connection left unacknowledged.
func (c *Conn) consume(ctx context.Context, stream string, config jetstream.ConsumerConfig, handle func(jetstream.Msg) error) error {
	consumer, err := c.newConsumer(ctx, stream, config)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	// Consume is used since Messages has a fixed buffer, which heartbeats overflow while a file is fetched.
	arrived := make(chan jetstream.Msg)
	consuming, err := consumer.Consume(func(message jetstream.Msg) {
		select {
		case arrived <- message:
		case <-ctx.Done():
		}
	}, jetstream.PullMaxMessages(16), jetstream.PullExpiry(5*time.Minute), jetstream.PullHeartbeat(consumerHeartbeat),
		jetstream.ConsumeErrHandler(func(_ jetstream.ConsumeContext, err error) {
			if !c.conn.IsClosed() { // otherwise the connection's own handler has the cause
				stop(fmt.Errorf("%w: %w", errConsumerLost, err))
			}
		}))
	if err != nil {
		return err
	}
	defer consuming.Stop()
	for next := uint64(1); ; next++ {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case message := <-arrived:
			if stored, err := message.Metadata(); err != nil || stored.Sequence.Consumer != next {
				return fmt.Errorf("%w: a delivery is missing", errConsumerLost)
			}
			if err := handle(message); err != nil {
				return err
			}
		}
	}
}

func (c *Conn) newConsumer(ctx context.Context, stream string, config jetstream.ConsumerConfig) (consumer jetstream.Consumer, err error) {
	config.Durable = string(c.here()) + "-" + config.Durable
	config.MemoryStorage = true
	err = c.request(func() error { return c.js.DeleteConsumer(ctx, stream, config.Durable) })
	if err != nil && !errors.Is(err, jetstream.ErrConsumerNotFound) {
		return nil, err
	}
	err = c.request(func() (err error) {
		consumer, err = c.js.CreateConsumer(ctx, stream, config)
		return err
	})
	return consumer, err
}
