package messaging

import (
	"context"
	"net/http"
	"net/url"

	"agentrelay.invalid/relay/core/internal/relay/wire"
)

// Links are the other machines, and the messages from and to them that wait for approval.
type Links = wire.Links

// Links lists the linked machines, with the start of each held message.
func (c *Client) Links(ctx context.Context) (Links, error) {
	return call[Links](ctx, c.wire, http.MethodGet, "/links", nil)
}

// Unlink removes a link, and reports whether the other machine could be told.
func (c *Client) Unlink(ctx context.Context, name string) (told bool, err error) {
	answer, err := call[wire.Unlinked](ctx, c.wire, http.MethodPost, "/links/unlink?name="+url.QueryEscape(name), nil)
	return answer.Told, err
}
