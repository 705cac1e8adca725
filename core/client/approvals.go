package client

import (
	"context"
	"fmt"
	"net/http"

	"agentrelay.invalid/relay/core/api"
)

// Approvals lists the start of each held message, and the approved pairs.
func (c *Client) Approvals(ctx context.Context) (api.Approvals, error) {
	return call[api.Approvals](ctx, c.endpoint, http.MethodGet, "/approvals", nil)
}

// Held returns the whole of a held message.
func (c *Client) Held(ctx context.Context, id uint64) (api.HeldMessage, error) {
	return call[api.HeldMessage](ctx, c.endpoint, http.MethodGet, fmt.Sprintf("/held?id=%d", id), nil)
}

// Approve hands a held message to its session. With always, it also approves the Pair.
func (c *Client) Approve(ctx context.Context, id uint64, always bool) (api.Receipt, error) {
	path := fmt.Sprintf("/approve?id=%d", id)
	if always {
		path += "&always=1"
	}
	return call[api.Receipt](ctx, c.endpoint, http.MethodPost, path, nil)
}

// Decline keeps a held message from its session for good. It stays in the log.
func (c *Client) Decline(ctx context.Context, id uint64) (api.HeldMessage, error) {
	return call[api.HeldMessage](ctx, c.endpoint, http.MethodPost, fmt.Sprintf("/decline?id=%d", id), nil)
}

// Revoke takes back an approved pair.
func (c *Client) Revoke(ctx context.Context, id uint64) (api.Pair, error) {
	return call[api.Pair](ctx, c.endpoint, http.MethodPost, fmt.Sprintf("/revoke?id=%d", id), nil)
}
