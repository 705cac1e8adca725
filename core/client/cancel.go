package client

import (
	"context"
	"fmt"
	"net/http"

	"agentrelay.invalid/relay/core/api"
)

// Cancel withdraws a message from those who have not read it, and closes its question. A message that
// has been read is no error: the result says so.
func (c *Client) Cancel(ctx context.Context, id uint64) (api.Cancellation, error) {
	return call[api.Cancellation](ctx, c.endpoint, http.MethodPost, fmt.Sprintf("/cancel?id=%d", id), nil)
}
