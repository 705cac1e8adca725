package client

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/url"

	"agentrelay.invalid/relay/core/api"
)

// Rename gives a session another name.
func (c *Client) Rename(ctx context.Context, from, to string) (api.Renamed, error) {
	return call[api.Renamed](ctx, c.endpoint, http.MethodPost, "/rename?"+url.Values{"from": {from}, "to": {to}}.Encode(), nil)
}

// Pause keeps all messages from some sessions until Resume, and returns their names. It takes a
// name, @all, @repo, or a list of those with commas between.
func (c *Client) Pause(ctx context.Context, name string) ([]string, error) {
	answer, err := call[api.SessionNames](ctx, c.endpoint, http.MethodPost, "/pause?name="+url.QueryEscape(name), nil)
	return answer.Sessions, err
}

// Resume ends a pause, and the hold that follows an interrupted turn. It returns the names of
// the sessions that had either.
func (c *Client) Resume(ctx context.Context, name string) ([]string, error) {
	answer, err := call[api.SessionNames](ctx, c.endpoint, http.MethodPost, "/resume?name="+url.QueryEscape(name), nil)
	return answer.Sessions, err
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
