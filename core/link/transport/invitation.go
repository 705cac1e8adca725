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

// CodeInvitation marks an invitation that can no longer be taken up.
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

var errDone = errors.New("done")

type join struct {
	Key   string `json:"key"`
	Proof []byte `json:"proof"`
}

func invitationError(cause string) error {
	return problem.Coded(CodeInvitation, cause, "Ask for a new one: `relay link NAME --nats URL` prints it.")
}

// TakeUp answers the invitation from which link.Join made a record. The inviter need not be connected.
func TakeUp(ctx context.Context, r link.Config) error {
	if time.Since(r.Expires) > clockSlack {
		return invitationError("the invitation has expired")
	}
	ctx, cancel := context.WithTimeout(ctx, 2*setupTimeout)
	defer cancel()
	c, err := Open(ctx, r, nil)
	if err != nil {
		return Explain(r, err)
	}
	defer c.Close()
	return Explain(r, c.Knock())
}

// Knock leaves the far end's key for the near end, unless that has it already.
func (c *Conn) Knock() error {
	outcome, err := c.notes.Get(c.ctx, outcomeKey)
	if err == nil {
		return c.judge(outcome.Value())
	}
	if !errors.Is(err, jetstream.ErrKeyNotFound) {
		return err
	}
	proof, err := c.sealer.seal(joinKey, []byte(c.record.Secret))
	if err != nil {
		return err
	}
	ours, _ := json.Marshal(join{c.record.PublicKey(), proof}) // a string and bytes always encode
	if _, err := c.notes.Create(c.ctx, joinKey, ours); !errors.Is(err, jetstream.ErrKeyExists) {
		return err
	}
	first, err := c.notes.Get(c.ctx, joinKey)
	if err != nil {
		return err
	}
	var theirs join
	_ = json.Unmarshal(first.Value(), &theirs) // what cannot be read is not ours
	return c.judge([]byte(theirs.Key))
}

// WatchOutcome fails once the near end has closed the invitation, or taken another's key.
func (c *Conn) WatchOutcome() error { return c.watch(c.ctx, outcomeKey, c.judge) }

func (c *Conn) judge(outcome []byte) error {
	switch string(outcome) {
	case c.record.PublicKey():
		return nil
	case closed:
		return invitationError("the invitation has expired, or was withdrawn")
	}
	return invitationError("the invitation has been used already")
}

// AwaitKnock returns the key of the first who proves to hold the invitation, or fails when that expires.
func (c *Conn) AwaitKnock() (peerKey string, err error) {
	ctx, cancel := context.WithDeadline(c.ctx, c.record.Expires)
	defer cancel()
	err = c.watch(ctx, joinKey, func(value []byte) error {
		var knock join
		_ = json.Unmarshal(value, &knock) // what cannot be read has no proof
		secret, err := sealer{c.sealer.keys, knock.Key}.open(joinKey, knock.Proof)
		if err != nil || subtle.ConstantTimeCompare(secret, []byte(c.record.Secret)) != 1 {
			return c.notes.Delete(ctx, joinKey) // makes way for the one who was invited
		}
		peerKey = knock.Key
		return errDone
	})
	// A timer stands still while the machine sleeps, so the clock is read again.
	if time.Now().After(c.record.Expires) {
		if err := c.Settle(c.ctx); err != nil {
			return "", err
		}
		return "", problem.Coded(CodeInvitation, "the invitation expired before this machine saw it taken up",
			"Make a new one with `relay link "+c.record.Name+" --nats URL`.")
	}
	if errors.Is(err, errDone) {
		return peerKey, nil
	}
	return "", err
}

// Settle tells whoever comes with the invitation that it is spent: on the record's peer, or on nobody.
func (c *Conn) Settle(ctx context.Context) error {
	_, err := c.notes.PutString(ctx, outcomeKey, cmp.Or(c.record.PeerKey, closed))
	return err
}
