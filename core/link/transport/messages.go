package transport

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
)

// maxInline is the longest text that goes inside its message. JSON can make it six times longer.
const maxInline = 32 << 10

// isLong reports whether a text of some size goes as an object.
func (c *Conn) isLong(text int) bool {
	return int64(text) > min(maxInline, int64(c.maxMessage(c.mail())/8), c.window.Mail/8)
}

func (c *Conn) messageSubject(to link.End, ref string) string {
	return c.subject("mail", string(to), "letter", ref)
}

func (c *Conn) reportSubject(to link.End) string {
	return c.subject("mail", string(to), "receipts")
}

// Enqueue queues a message on the server, after its files. It does not wait for the server's answer
// to the message itself: Confirm does.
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
	if c.isLong(len(message.Text)) {
		if err := c.putPart(message.Ref, textPart, []byte(message.Text)); err != nil {
			return err
		}
		message.Text = ""
		message.LongText = true
	}
	subject := c.messageSubject(c.there(), message.Ref)
	sealed, err := c.sealer.sealJSON(subject, message)
	if err != nil {
		return err
	}
	ack, err := c.js.PublishAsync(subject, sealed)
	if err == nil {
		c.unconfirmed = append(c.unconfirmed, enqueued{message.Ref, ack})
	}
	return err
}

// enqueued is a message for which the server's answer has not been looked at.
type enqueued struct {
	ref string
	ack jetstream.PubAckFuture
}

// Unconfirmed returns how many messages have been enqueued since the last Confirm.
func (c *Conn) Unconfirmed() int { return len(c.unconfirmed) }

// Confirm waits for the server's answer to each of those. If a quota was full, it returns that refusal
// and the refs of the messages that were not queued.
func (c *Conn) Confirm() (refused []string, refusal error) {
	defer func() { c.unconfirmed = nil }()
	for _, message := range c.unconfirmed {
		if err := c.awaitAck(message.ack); IsOverQuota(err) {
			refused, refusal = append(refused, message.ref), err
		} else if err != nil {
			return nil, err
		}
	}
	return refused, refusal
}

// QueuedRefs returns the refs of this end's messages that the server still holds.
func (c *Conn) QueuedRefs() (map[string]bool, error) {
	info, err := c.info(c.mail(), jetstream.WithSubjectFilter(c.messageSubject(c.there(), "*")))
	if err != nil {
		return nil, err
	}
	refs := map[string]bool{}
	for subject := range info.State.Subjects {
		refs[strings.TrimPrefix(subject, c.messageSubject(c.there(), ""))] = true
	}
	return refs, nil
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
		return c.dropParts(c.here(), message)
	})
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

// SendStateReports tells the other end how far its messages have come.
func (c *Conn) SendStateReports(reports []StateReport) error {
	subject := c.reportSubject(c.there())
	// A batch is split to fit the server's limit on a message. A report that names a holder can take 300 bytes.
	for batch := range slices.Chunk(reports, max(1, c.maxMessage(c.mail())/320-1)) {
		sealed, err := c.sealer.sealJSON(subject, batch)
		if err != nil {
			return err
		}
		if err := c.write(func() error {
			_, err := c.js.Publish(c.ctx, subject, sealed)
			return err
		}); err != nil {
			return err
		}
	}
	return nil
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
