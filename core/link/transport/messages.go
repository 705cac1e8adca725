package transport

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
)

const (
	// maxInline is the longest text that goes inside its message. JSON can make it six times longer.
	maxInline = 32 << 10
	// sealOverhead is more than a seal and its purpose add to an object.
	sealOverhead = 256

	textPart = "text"
)

// What can be wrong with a message's text or file. Any other error is the connection's.
var (
	ErrTooLarge = errors.New("it is over the limit")
	ErrMissing  = errors.New("it is not on the server, or not whole")
)

func (c *Conn) messageSubject(to link.End, ref string) string {
	return c.subject("mail", string(to), "letter", ref)
}

func (c *Conn) reportSubject(to link.End) string {
	return c.subject("mail", string(to), "receipts")
}

// Enqueue queues a message on the server, after its files. It does not wait for the server's answer: a
// refusal ends the connection.
func (c *Conn) Enqueue(message Message, file func(index int) ([]byte, error)) error {
	for i := range message.Files {
		content, err := file(i)
		if err != nil {
			return err
		}
		if err := c.putPart(message.Ref, strconv.Itoa(i), content); err != nil {
			return err
		}
	}
	if len(message.Text) > min(maxInline, int(c.conn.MaxPayload()/8)) {
		if err := c.putPart(message.Ref, textPart, []byte(message.Text)); err != nil {
			return err
		}
		message.Text = ""
		message.LongText = true
	}
	return c.publish(c.messageSubject(c.there(), message.Ref), message)
}

func (c *Conn) publish(subject string, value any) error {
	sealed, err := c.sealer.sealJSON(subject, value)
	if err != nil {
		return err
	}
	answer, err := c.js.PublishAsync(subject, sealed)
	if err != nil {
		return err
	}
	go expectAnswer(c, answer.Ok())
	return nil
}

// partName names the object that holds a part of a message: one file, or a long text.
func partName(to link.End, ref, part string) string { return string(to) + "." + ref + "." + part }

func (c *Conn) putPart(ref, part string, content []byte) error {
	name := partName(c.there(), ref, part)
	sealed, err := c.sealer.seal(name, content)
	if err != nil {
		return err
	}
	// The hub syncs each chunk. Over a slow network, each must cross within IdleTimeout.
	chunk := min(256<<10, c.conn.MaxPayload()/2)
	if c.config.Via != nil {
		chunk = 1 << 20
	}
	meta := jetstream.ObjectMeta{Name: name, Opts: &jetstream.ObjectMetaOptions{ChunkSize: uint32(chunk)}}
	return c.write(func() error {
		_, err := c.objects[c.there()].Put(c.ctx, meta, bytes.NewReader(sealed))
		return err
	})
}

// QueuedRefs returns the refs of this end's messages that the server still holds.
func (c *Conn) QueuedRefs() (map[string]bool, error) {
	mail, err := c.js.Stream(c.ctx, c.name("mail"))
	if err != nil {
		return nil, err
	}
	info, err := mail.Info(c.ctx, jetstream.WithSubjectFilter(c.messageSubject(c.there(), "*")))
	if err != nil {
		return nil, err
	}
	refs := map[string]bool{}
	for subject := range info.State.Subjects {
		refs[strings.TrimPrefix(subject, c.messageSubject(c.there(), ""))] = true
	}
	return refs, nil
}

// DropFiles deletes this end's files from the server, with the pieces of any whose upload was cut
// short. Call it only when none of this end's messages is queued.
func (c *Conn) DropFiles() error {
	stream, err := c.js.Stream(c.ctx, "OBJ_"+c.name(string(c.there())))
	if err != nil || stream.CachedInfo().State.Msgs == 0 {
		return err
	}
	return stream.Purge(c.ctx)
}

// Messages calls handle with each message that arrives, until the connection ends or handle fails. The server
// forgets a message once handle has returned nil. What the other end did not seal is dropped.
func (c *Conn) Messages(handle func(Message) error) error {
	return c.consumeMail("letters", c.messageSubject(c.here(), "*"), func(msg jetstream.Msg) error {
		var message Message
		err := c.sealer.openJSON(msg.Subject(), msg.Data(), &message)
		if err != nil || !IsID(message.Ref) || msg.Subject() != c.messageSubject(c.here(), message.Ref) {
			return nil
		}
		if stored, err := msg.Metadata(); err == nil {
			message.Age += max(0, time.Since(stored.Timestamp)+c.serverAhead)
		}
		if err := handle(message); err != nil {
			return err
		}
		c.dropParts(message)
		return nil
	})
}

// dropParts may fail, as DropFiles follows at the sender's next connection.
func (c *Conn) dropParts(message Message) {
	objects := c.objects[c.here()]
	if message.LongText {
		_ = objects.Delete(c.ctx, partName(c.here(), message.Ref, textPart))
	}
	for i := range min(len(message.Files), api.MaxFiles) {
		_ = objects.Delete(c.ctx, partName(c.here(), message.Ref, strconv.Itoa(i)))
	}
}

// Text returns the text of a message that is being handled.
func (c *Conn) Text(message Message) (string, error) {
	if message.LongText {
		text, err := c.getPart(message.Ref, textPart, api.MaxText)
		return string(text), err
	}
	if len(message.Text) > api.MaxText {
		return "", ErrTooLarge
	}
	return message.Text, nil
}

// File returns the content of a file of a message that is being handled.
func (c *Conn) File(message Message, index int) ([]byte, error) {
	return c.getPart(message.Ref, strconv.Itoa(index), api.MaxFile)
}

func (c *Conn) getPart(ref, part string, limit int) ([]byte, error) {
	name := partName(c.here(), ref, part)
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	// Get follows an object that points to another, and would follow a cycle of them for ever.
	giveUp := time.AfterFunc(setupTimeout, cancel)
	object, err := c.objects[c.here()].Get(ctx, name)
	giveUp.Stop()
	if errors.Is(err, jetstream.ErrObjectNotFound) || errors.Is(err, jetstream.ErrBadObjectMeta) {
		return nil, ErrMissing
	}
	if err != nil {
		return nil, err
	}
	info, err := object.Info()
	if err != nil {
		return nil, err
	}
	if info.Size == 0 {
		return nil, ErrMissing
	}
	defer object.Close()
	if info.Size > uint64(limit+sealOverhead) {
		return nil, ErrTooLarge
	}
	sealed := make([]byte, info.Size)
	if err := readAll(ctx, object, sealed); err != nil {
		return nil, err
	}
	content, err := c.sealer.open(name, sealed)
	if err != nil {
		return nil, ErrMissing
	}
	if len(content) > limit {
		return nil, ErrTooLarge
	}
	return content, nil
}

// readAll is io.ReadFull that returns when ctx is cancelled. An object's Read heeds only a deadline.
func readAll(ctx context.Context, object io.Reader, into []byte) error {
	done := make(chan error, 1)
	go func() {
		_, err := io.ReadFull(object, into)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case err := <-done:
		if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, jetstream.ErrDigestMismatch) {
			return ErrMissing
		}
		return err
	}
}

// SendStateReports tells the other end how far its messages have come.
func (c *Conn) SendStateReports(reports []StateReport) error {
	return c.publish(c.reportSubject(c.there()), reports)
}

// StateReports calls handle with the other end's state reports for this end's messages, until the connection
// ends or handle fails.
func (c *Conn) StateReports(handle func([]StateReport) error) error {
	return c.consumeMail("receipts", c.reportSubject(c.here()), func(msg jetstream.Msg) error {
		var reports []StateReport
		if c.sealer.openJSON(msg.Subject(), msg.Data(), &reports) != nil {
			return nil
		}
		return handle(reports)
	})
}
