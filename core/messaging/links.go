package messaging

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"agentrelay.invalid/relay/core/internal/relay/wire"
)

type (
	// Links are the other machines, and the messages from them that wait for approval.
	Links = wire.Links
	// HeldMessage waits for a person's approval. Escape its text before it reaches a terminal.
	HeldMessage = wire.HeldMessage
)

// Links lists the linked machines, with the start of each held message.
func (c *Client) Links(ctx context.Context) (Links, error) {
	return call[Links](ctx, c.wire, http.MethodGet, "/links", nil)
}

// Held returns the whole of a held message.
func (c *Client) Held(ctx context.Context, id uint64) (HeldMessage, error) {
	return call[HeldMessage](ctx, c.wire, http.MethodGet, fmt.Sprintf("/links/held?id=%d", id), nil)
}

// Approve hands a held message to its session.
func (c *Client) Approve(ctx context.Context, id uint64) (Receipt, error) {
	return call[Receipt](ctx, c.wire, http.MethodPost, fmt.Sprintf("/links/approve?id=%d", id), nil)
}

// Decline drops a held message, and tells its sender.
func (c *Client) Decline(ctx context.Context, id uint64) (HeldMessage, error) {
	return call[HeldMessage](ctx, c.wire, http.MethodPost, fmt.Sprintf("/links/decline?id=%d", id), nil)
}

// Unlink removes a link, and reports whether the other machine could be told.
func (c *Client) Unlink(ctx context.Context, name string) (told bool, err error) {
	answer, err := call[wire.Unlinked](ctx, c.wire, http.MethodPost, "/links/unlink?name="+url.QueryEscape(name), nil)
	return answer.Told, err
}
