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
	// maxInline is the longest text that goes inside its letter. JSON can make it six times longer.
	maxInline = 32 << 10
	// sealOverhead is more than a seal and its purpose add to an object.
	sealOverhead = 256

	textPart = "text"
)

// What can be wrong with a letter's text or file. Any other error is the connection's.
var (
	ErrTooLarge = errors.New("it is over the limit")
	ErrMissing  = errors.New("it is not on the server, or not whole")
)

func (c *Conn) letterSubject(to link.End, ref string) string {
	return c.subject("mail", string(to), "letter", ref)
}

func (c *Conn) receiptSubject(to link.End) string {
	return c.subject("mail", string(to), "receipts")
}

// Post puts a letter on the server, after its files. It does not wait for the server's answer: a
// refusal ends the channel.
func (c *Conn) Post(letter Message, file func(index int) ([]byte, error)) error {
	for i := range letter.Files {
		content, err := file(i)
		if err != nil {
			return err
		}
		if err := c.putPart(letter.Ref, strconv.Itoa(i), content); err != nil {
			return err
		}
	}
	if len(letter.Text) > min(maxInline, int(c.conn.MaxPayload()/8)) {
		if err := c.putPart(letter.Ref, textPart, []byte(letter.Text)); err != nil {
			return err
		}
		letter.Text = ""
		letter.LongText = true
	}
	return c.publish(c.letterSubject(c.there(), letter.Ref), letter)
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

func partName(to link.End, ref, part string) string { return string(to) + "." + ref + "." + part }

func (c *Conn) putPart(ref, part string, content []byte) error {
	name := partName(c.there(), ref, part)
	sealed, err := c.sealer.seal(name, content)
	if err != nil {
		return err
	}
	// The hub syncs each chunk. Over a slow network, each must cross within Silence.
	chunk := min(256<<10, c.conn.MaxPayload()/2)
	if c.record.Via != nil {
		chunk = 1 << 20
	}
	meta := jetstream.ObjectMeta{Name: name, Opts: &jetstream.ObjectMetaOptions{ChunkSize: uint32(chunk)}}
	return c.write(func() error {
		_, err := c.objects[c.there()].Put(c.ctx, meta, bytes.NewReader(sealed))
		return err
	})
}

// Posted returns the refs of this end's letters that the server still holds.
func (c *Conn) Posted() (map[string]bool, error) {
	mail, err := c.js.Stream(c.ctx, c.name("mail"))
	if err != nil {
		return nil, err
	}
	info, err := mail.Info(c.ctx, jetstream.WithSubjectFilter(c.letterSubject(c.there(), "*")))
	if err != nil {
		return nil, err
	}
	refs := map[string]bool{}
	for subject := range info.State.Subjects {
		refs[strings.TrimPrefix(subject, c.letterSubject(c.there(), ""))] = true
	}
	return refs, nil
}

// DropFiles deletes this end's files from the server, with the pieces of any whose upload was cut
// short. Call it when no letter is posted.
func (c *Conn) DropFiles() error {
	stream, err := c.js.Stream(c.ctx, "OBJ_"+c.name(string(c.there())))
	if err != nil || stream.CachedInfo().State.Msgs == 0 {
		return err
	}
	return stream.Purge(c.ctx)
}

// Letters hands over each letter that comes, until the channel ends or handle fails. The server
// forgets a letter once handle has returned nil. What the other end did not seal is dropped.
func (c *Conn) Letters(handle func(Message) error) error {
	return c.consumeMail("letters", c.letterSubject(c.here(), "*"), func(message jetstream.Msg) error {
		var letter Message
		err := c.sealer.openJSON(message.Subject(), message.Data(), &letter)
		if err != nil || !IsID(letter.Ref) || message.Subject() != c.letterSubject(c.here(), letter.Ref) {
			return nil
		}
		if stored, err := message.Metadata(); err == nil {
			letter.Age += max(0, time.Since(stored.Timestamp)+c.serverAhead)
		}
		if err := handle(letter); err != nil {
			return err
		}
		c.dropParts(letter)
		return nil
	})
}

// dropParts may fail, as DropFiles follows at the sender's next connection.
func (c *Conn) dropParts(letter Message) {
	objects := c.objects[c.here()]
	if letter.LongText {
		_ = objects.Delete(c.ctx, partName(c.here(), letter.Ref, textPart))
	}
	for i := range min(len(letter.Files), api.MaxFiles) {
		_ = objects.Delete(c.ctx, partName(c.here(), letter.Ref, strconv.Itoa(i)))
	}
}

// Text returns the text of a letter that is being handled.
func (c *Conn) Text(letter Message) (string, error) {
	if letter.LongText {
		text, err := c.getPart(letter.Ref, textPart, api.MaxText)
		return string(text), err
	}
	if len(letter.Text) > api.MaxText {
		return "", ErrTooLarge
	}
	return letter.Text, nil
}

// File returns the content of a file of a letter that is being handled.
func (c *Conn) File(letter Message, index int) ([]byte, error) {
	return c.getPart(letter.Ref, strconv.Itoa(index), api.MaxFile)
}

func (c *Conn) getPart(ref, part string, limit int) ([]byte, error) {
	name := partName(c.here(), ref, part)
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	// Get follows an object that names another, and would follow a ring of them for ever.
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

// readAll returns when ctx ends, which a read of an object does only at its deadline.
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

// SendReceipts tells the other end how far its letters have come.
func (c *Conn) SendReceipts(receipts []Receipt) error {
	return c.publish(c.receiptSubject(c.there()), receipts)
}

// Receipts hands over what the other end says of this end's letters, until the channel ends or
// handle fails.
func (c *Conn) Receipts(handle func([]Receipt) error) error {
	return c.consumeMail("receipts", c.receiptSubject(c.here()), func(message jetstream.Msg) error {
		var receipts []Receipt
		if c.sealer.openJSON(message.Subject(), message.Data(), &receipts) != nil {
			return nil
		}
		return handle(receipts)
	})
}
