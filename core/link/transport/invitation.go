package transport

import (
	"cmp"
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/sys/problem"
)

// CodeInvitation is the error code for an invitation that can no longer be taken up.
const CodeInvitation = "link_invitation"

const (
	// joinKey holds the far end's public key, and its proof that it has the invitation.
	joinKey = "join"
	// outcomeKey holds the public key that the near end has taken, or closed.
	outcomeKey = "outcome"
	closed     = "closed"

	// clockSlack keeps a wrong clock at the far end from refusing a good invitation. The near
	// end's clock is the one that counts.
	clockSlack = 48 * time.Hour
)

// errDone stops a watch that has found what it waited for.
var errDone = errors.New("done")

type joinRequest struct {
	Key   string `json:"key"`
	Proof []byte `json:"proof"`
}

func invitationError(cause string) error {
	return problem.Coded(CodeInvitation, cause, "Ask for a new one: `relay link NAME --nats URL` prints it.")
}

// TakeUp answers the invitation from which link.Join made a config. The inviter need not be connected.
func TakeUp(ctx context.Context, config link.Config) error {
	if time.Since(config.Expires) > clockSlack {
		return invitationError("the invitation has expired")
	}
	ctx, cancel := context.WithTimeout(ctx, 2*setupTimeout)
	defer cancel()
	c, err := Open(ctx, config, nil)
	if err != nil {
		return Explain(config, err)
	}
	defer c.Close()
	return Explain(config, c.RequestJoin())
}

// RequestJoin stores the far end's public key on the server for the near end to find, unless the near end
// has it already. It fails if the invitation has been closed, or used by someone else.
func (c *Conn) RequestJoin() error {
	outcome, err := c.notes.Get(c.ctx, outcomeKey)
	if err == nil {
		return c.checkOutcome(outcome.Value())
	}
	if !errors.Is(err, jetstream.ErrKeyNotFound) {
		return err
	}
	proof, err := c.sealer.seal(joinKey, []byte(c.config.Secret))
	if err != nil {
		return err
	}
	ours, _ := json.Marshal(joinRequest{c.config.PublicKey(), proof}) // a string and bytes always encode
	if _, err := c.notes.Create(c.ctx, joinKey, ours); !errors.Is(err, jetstream.ErrKeyExists) {
		return err
	}
	first, err := c.notes.Get(c.ctx, joinKey)
	if err != nil {
		return err
	}
	var theirs joinRequest
	_ = json.Unmarshal(first.Value(), &theirs) // what cannot be read is not ours
	return c.checkOutcome([]byte(theirs.Key))
}

// WatchOutcome fails once the near end has closed the invitation, or taken another's key.
func (c *Conn) WatchOutcome() error { return c.watch(c.ctx, outcomeKey, c.checkOutcome) }

// checkOutcome fails unless the key that has been accepted is this end's.
func (c *Conn) checkOutcome(outcome []byte) error {
	switch string(outcome) {
	case c.config.PublicKey():
		return nil
	case closed:
		return invitationError("the invitation has expired, or was withdrawn")
	}
	return invitationError("the invitation has been used already")
}

// AwaitJoin returns the public key of the first machine that proves it holds the invitation. It
// fails when the invitation expires.
func (c *Conn) AwaitJoin() (peerKey string, err error) {
	ctx, cancel := context.WithDeadline(c.ctx, c.config.Expires)
	defer cancel()
	err = c.watch(ctx, joinKey, func(value []byte) error {
		var request joinRequest
		_ = json.Unmarshal(value, &request) // what cannot be read has no proof
		secret, err := sealer{c.sealer.keys, request.Key}.open(joinKey, request.Proof)
		if err != nil || subtle.ConstantTimeCompare(secret, []byte(c.config.Secret)) != 1 {
			return c.notes.Delete(ctx, joinKey) // makes way for the one who was invited
		}
		peerKey = request.Key
		return errDone
	})
	// A timer stands still while the machine sleeps, so the clock is read again.
	if time.Now().After(c.config.Expires) {
		if err := c.CloseInvitation(c.ctx); err != nil {
			return "", err
		}
		return "", problem.Coded(CodeInvitation, "the invitation expired before this machine saw it taken up",
			"Make a new one with `relay link "+c.config.Name+" --nats URL`.")
	}
	if errors.Is(err, errDone) {
		return peerKey, nil
	}
	return "", err
}

// CloseInvitation closes the invitation on the server. It stores the key that was accepted, if any, so that
// anyone else who comes with the invitation is refused.
func (c *Conn) CloseInvitation(ctx context.Context) error {
	return c.write(func() error {
		_, err := c.notes.PutString(ctx, outcomeKey, cmp.Or(c.config.PeerKey, closed))
		return err
	})
}
