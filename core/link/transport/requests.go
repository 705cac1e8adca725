package transport

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/nats-io/nats.go"

	"agentrelay.invalid/relay/core/link"
)

// Requests go by plain NATS and not through a stream, so that none is acted on long after its
// command has given up.

// RequestKind is what a person at one end asks the other end to do.
type RequestKind string

// The kinds.
const (
	RequestPause  RequestKind = "pause"
	RequestResume RequestKind = "resume"
	RequestRename RequestKind = "rename"
)

// Request is a person's command for the other end. Its kind says which other fields count.
type Request struct {
	Kind     RequestKind `json:"kind"`
	Sessions []string    `json:"sessions,omitempty"` // their ids
	All      bool        `json:"all,omitempty"`      // every session that the link shares, as well
	Name     string      `json:"name,omitempty"`     // the new one
}

// Refusal is why a request was not carried out. It is a code, so that no text of the other machine's is shown.
type Refusal string

// The refusals.
const (
	NotAllowed  Refusal = "not_allowed"  // the link's level there is not all
	UnknownKind Refusal = "unknown_kind" // that end is of an earlier release
	NoSession   Refusal = "no_session"
	BadName     Refusal = "bad_name"
	NameTaken   Refusal = "name_taken"
	NotStored   Refusal = "not_stored" // as on a full disk
)

// Confirmation is what the other end did about a request.
type Confirmation struct {
	Refusal Refusal  `json:"refusal,omitempty"`
	Names   []string `json:"names,omitempty"`  // of the sessions that it changed
	Paused  bool     `json:"paused,omitempty"` // the renamed session is paused
}

// A request counts only with the nonce that its receiver last gave out, and each nonce counts once.
// Otherwise the server could record a request, such as a resume, and play it again.
type (
	requestEnvelope struct {
		ID      string  `json:"id"`
		Nonce   string  `json:"nonce,omitempty"`
		Request Request `json:"request"`
	}
	confirmationEnvelope struct {
		Nonce        string        `json:"nonce"`
		Confirmation *Confirmation `json:"confirmation,omitempty"` // nil if the request had another nonce
	}
)

// subscribeRetry is the pause before a request is repeated to an end that has yet to subscribe.
const subscribeRetry = 50 * time.Millisecond

func (c *Conn) requestSubject(to link.End) string { return c.subject("request", string(to)) }

func (c *Conn) confirmationSubject(to link.End, id string) string {
	return c.subject("confirmation", string(to), id)
}

// Request returns the other end's confirmation of a request. After an error, the request may or may
// not have been carried out. id is a new word for which IsID is true.
func (c *Conn) Request(ctx context.Context, id string, request Request) (Confirmation, error) {
	subject, replySubject := c.requestSubject(c.there()), c.confirmationSubject(c.here(), id)
	replies, err := c.conn.SubscribeSync(replySubject)
	if err != nil {
		return Confirmation{}, err
	}
	defer replies.Unsubscribe() //nolint:errcheck // it fails only as the connection ends
	var answer confirmationEnvelope
	for answer.Confirmation == nil {
		sealed, err := c.sealer.sealJSON(subject, requestEnvelope{id, answer.Nonce, request})
		if err != nil {
			return Confirmation{}, err
		}
		if err := c.conn.PublishRequest(subject, replySubject, sealed); err != nil {
			return Confirmation{}, err
		}
		reply, err := replies.NextMsgWithContext(ctx)
		if errors.Is(err, nats.ErrNoResponders) {
			time.Sleep(subscribeRetry)
			continue
		}
		if err != nil {
			return Confirmation{}, err
		}
		if err := c.sealer.openJSON(replySubject, reply.Data, &answer); err != nil {
			return Confirmation{}, err
		}
	}
	return *answer.Confirmation, nil
}

// Requests calls handle with each request of the other end's and sends back its result, until the
// connection ends. What the other end did not seal is dropped.
func (c *Conn) Requests(handle func(Request) Confirmation) error {
	subject := c.requestSubject(c.here())
	requests, err := c.conn.SubscribeSync(subject)
	if err != nil {
		return err
	}
	for nonce := rand.Text(); ; {
		message, err := requests.NextMsgWithContext(c.ctx)
		if err != nil {
			return cmp.Or(context.Cause(c.ctx), err)
		}
		var asked requestEnvelope
		if c.sealer.openJSON(subject, message.Data, &asked) != nil || !IsID(asked.ID) {
			continue
		}
		var confirmation *Confirmation
		if asked.Nonce == nonce {
			nonce = rand.Text()
			confirmation = new(handle(asked.Request))
		}
		replySubject := c.confirmationSubject(c.there(), asked.ID)
		sealed, err := c.sealer.sealJSON(replySubject, confirmationEnvelope{nonce, confirmation})
		if err != nil {
			return err
		}
		if err := c.conn.Publish(replySubject, sealed); err != nil {
			return err
		}
	}
}
