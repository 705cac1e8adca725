package transport

import (
	"context"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"agentrelay.invalid/relay/core/link"
)

// Each end writes these notes about itself in the key-value store, which keeps the latest of each.
const (
	cardNote    = "card"
	awaitedNote = "awaited"
)

func noteKey(writer link.End, note string) string { return string(writer) + "." + note }

// PutCard replaces this end's card.
func (c *Conn) PutCard(ctx context.Context, card Card) error { return c.put(ctx, cardNote, card) }

// PutAwaited replaces this end's list of the latest state report for each message whose state can still
// change. From that list, the other end finds and resends the state reports that were lost.
// The list is cut to the server's limit on a message, so put first what matters most.
func (c *Conn) PutAwaited(list []StateReport) error {
	const entrySize = 96 // more than a ref, a state, a reason and a cancel take
	return c.put(c.ctx, awaitedNote, list[:min(len(list), int(c.conn.MaxPayload())/entrySize)])
}

func (c *Conn) put(ctx context.Context, note string, value any) error {
	key := noteKey(c.here(), note)
	sealed, err := c.sealer.sealJSON(key, value)
	if err != nil {
		return err
	}
	return c.write(func() error {
		_, err := c.notes.Put(ctx, key, sealed)
		return err
	})
}

// Cards calls handle with the other end's card and then each new one,
// until the connection ends or handle fails.
func (c *Conn) Cards(handle func(Card) error) error { return watchNote(c, cardNote, handle) }

// AwaitedLists calls handle with each list that the other end stores with PutAwaited.
func (c *Conn) AwaitedLists(handle func([]StateReport) error) error {
	return watchNote(c, awaitedNote, handle)
}

func watchNote[T any](c *Conn, note string, handle func(T) error) error {
	key := noteKey(c.there(), note)
	return c.watch(c.ctx, key, func(sealed []byte) error {
		var value T
		if c.sealer.openJSON(key, sealed, &value) != nil {
			return nil
		}
		return handle(value)
	})
}

// watch calls handle with a key's value, and then each new one. The store's own Watch has the server
// send a heartbeat every 5 s, which was most of the cost of an idle link.
func (c *Conn) watch(ctx context.Context, key string, handle func([]byte) error) error {
	config := jetstream.ConsumerConfig{
		Durable: strings.ReplaceAll(key, ".", "-"), FilterSubject: "$KV." + c.name("notes") + "." + key, AckPolicy: jetstream.AckNonePolicy,
	}
	return c.consume(ctx, "KV_"+c.name("notes"), config, func(message jetstream.Msg) error {
		if len(message.Data()) == 0 { // the key was deleted
			return nil
		}
		return handle(message.Data())
	})
}
