package client

import (
	"context"
	"net/http"
	"net/url"

	"agentrelay.invalid/relay/core/api"
)

// Links lists the linked machines, with the start of each held message.
func (c *Client) Links(ctx context.Context) (api.Links, error) {
	return call[api.Links](ctx, c.endpoint, http.MethodGet, "/links", nil)
}

// Unlink removes a link, and reports whether the other machine could be told.
func (c *Client) Unlink(ctx context.Context, name string) (told bool, err error) {
	answer, err := call[api.Unlinked](ctx, c.endpoint, http.MethodPost, "/links/unlink?name="+url.QueryEscape(name), nil)
	return answer.Told, err
}
