package messaging

import (
	"context"
	"fmt"
	"net/http"

	"agentrelay.invalid/relay/core/internal/relay/wire"
)

type (
	// Approvals are the messages that wait for a person, and the pairs that need not wait.
	Approvals = wire.Approvals
	// HeldMessage waits for a person's approval. Escape its text before it reaches a terminal.
	HeldMessage = wire.HeldMessage
	// File is an attachment.
	File = wire.File
	// Pair lets the sessions of one tool and folder prompt those of another.
	Pair = wire.Pair
)

// The classes of an Agent's Rights. A session whose tool does not show its mode has none.
const (
	Confined = wire.Confined
	Judged   = wire.Judged
	Free     = wire.Free
)

// Declined is the state of a held message that a person kept from its session.
const Declined = wire.Declined

// Approvals lists the start of each held message, and the approved pairs.
func (c *Client) Approvals(ctx context.Context) (Approvals, error) {
	return call[Approvals](ctx, c.wire, http.MethodGet, "/approvals", nil)
}

// Held returns the whole of a held message.
func (c *Client) Held(ctx context.Context, id uint64) (HeldMessage, error) {
	return call[HeldMessage](ctx, c.wire, http.MethodGet, fmt.Sprintf("/held?id=%d", id), nil)
}

// Approve hands a held message to its session. With always, it also approves the Pair.
func (c *Client) Approve(ctx context.Context, id uint64, always bool) (Receipt, error) {
	path := fmt.Sprintf("/approve?id=%d", id)
	if always {
		path += "&always=1"
	}
	return call[Receipt](ctx, c.wire, http.MethodPost, path, nil)
}

// Decline keeps a held message from its session for good. It stays in the log.
func (c *Client) Decline(ctx context.Context, id uint64) (HeldMessage, error) {
	return call[HeldMessage](ctx, c.wire, http.MethodPost, fmt.Sprintf("/decline?id=%d", id), nil)
}

// Revoke takes back an approved pair.
func (c *Client) Revoke(ctx context.Context, id uint64) (Pair, error) {
	return call[Pair](ctx, c.wire, http.MethodPost, fmt.Sprintf("/revoke?id=%d", id), nil)
}
