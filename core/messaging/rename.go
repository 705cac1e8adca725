package messaging

import (
	"context"
	"net/http"
	"net/url"

	"agentrelay.invalid/relay/core/internal/relay/wire"
)

// Renamed holds a session's old and new name.
type Renamed = wire.Renamed

// Rename gives a session another name.
func (c *Client) Rename(ctx context.Context, from, to string) (Renamed, error) {
	return call[Renamed](ctx, c.wire, http.MethodPost, "/rename?"+url.Values{"from": {from}, "to": {to}}.Encode(), nil)
}
