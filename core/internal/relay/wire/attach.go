package wire

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
)

// LinkUpgrade is what the answer to POST /links/attach switches the connection to.
const LinkUpgrade = "relay-link"

// Attach returns a connection on which the relay speaks as the far end of a link. It reaches no
// other route. A refusal is an *Error.
func (c Client) Attach(ctx context.Context, id string) (io.ReadWriteCloser, error) {
	c.Header = http.Header{"Connection": {"Upgrade"}, "Upgrade": {LinkUpgrade}}
	response, err := c.roundTrip(ctx, http.MethodPost, "/links/attach?link="+url.QueryEscape(id), nil) //nolint:bodyclose // the body is the connection
	if err != nil {
		return nil, err
	}
	if conn, ok := response.Body.(io.ReadWriteCloser); ok {
		return conn, nil
	}
	if _, err := decodeResponse[any](response); err != nil {
		return nil, err
	}
	return nil, errors.New("the relay did not take the link")
}
