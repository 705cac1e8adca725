package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"

	"agentrelay.invalid/relay/core/api"
)

// Rename gives a session another name.
func (c *Client) Rename(ctx context.Context, from, to string) (api.Renamed, error) {
	return call[api.Renamed](ctx, c.endpoint, http.MethodPost, "/rename?"+url.Values{"from": {from}, "to": {to}}.Encode(), nil)
}

// SetPaused pauses or resumes sessions. It takes a name, a group, or a list of those with commas
// between. A link that does not confirm its part is in the result's Errors.
func (c *Client) SetPaused(ctx context.Context, name string, paused bool) (api.SessionNames, error) {
	route := "/resume"
	if paused {
		route = "/pause"
	}
	return call[api.SessionNames](ctx, c.endpoint, http.MethodPost, route+"?name="+url.QueryEscape(name), nil)
}

// Pause keeps all messages from some sessions until Resume, and returns their names. If a link does
// not confirm its part, Pause returns the other names and an error.
func (c *Client) Pause(ctx context.Context, name string) ([]string, error) {
	return namesOrFailure(c.SetPaused(ctx, name, true))
}

func namesOrFailure(changed api.SessionNames, err error) ([]string, error) {
	for _, failed := range changed.Errors {
		err = errors.Join(err, failed.Error)
	}
	return changed.Sessions, err
}

// Resume ends a pause, and the hold that follows an interrupted turn. It returns the names of
// the sessions that had either.
func (c *Client) Resume(ctx context.Context, name string) ([]string, error) {
	return namesOrFailure(c.SetPaused(ctx, name, false))
}

// Settings returns every setting.
func (c *Client) Settings(ctx context.Context) ([]api.Setting, error) {
	answer, err := call[api.Settings](ctx, c.endpoint, http.MethodGet, "/config", nil)
	return answer.Settings, err
}

// Setting returns one setting.
func (c *Client) Setting(ctx context.Context, key string) (api.Setting, error) {
	return call[api.Setting](ctx, c.endpoint, http.MethodGet, "/config?key="+url.QueryEscape(key), nil)
}

// Set changes a setting, or with a nil value puts it back to its default. For notify, the relay
// keeps the few variables of the host that a command needs; Keeps names them.
func (c *Client) Set(ctx context.Context, key string, value *string) (api.Setting, error) {
	body, _ := json.Marshal(value) // a string always encodes
	endpoint := c.endpoint
	endpoint.Header = endpoint.Header.Clone()
	for _, name := range api.PagerVariables {
		if value := c.host.Getenv(name); value != "" {
			endpoint.Header.Add(api.HeaderVariable, url.PathEscape(name+"="+value))
		}
	}
	return call[api.Setting](ctx, endpoint, http.MethodPost, "/config?key="+url.QueryEscape(key), bytes.NewReader(body))
}
