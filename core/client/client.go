// Package client is how a person's commands and the console talk to the built-in relay. Each
// method of Client is one route, or a loop over one. Read client.go first, and then send.go.
package client

import (
	"context"
	"io"
	"net/http"
	"net/url"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools"
)

// Client is one person's side of the relay. It is safe for concurrent use.
type Client struct {
	host     host.Host
	endpoint api.Endpoint
}

// Connect returns a client that goes by the name as, or by the user's if that is empty. It
// fails without a setup record. Each call of the client starts the relay if it is down.
func Connect(h host.Host, as string) (*Client, error) {
	folder := host.FolderOf(h)
	choices, err := daemon.Choices(folder)
	if err != nil {
		return nil, err
	}
	// Escaped, so that the relay sees and refuses a name that a header could not carry.
	header := http.Header{}
	header.Set(api.HeaderAs, url.PathEscape(as))
	header.Set(api.HeaderUser, url.PathEscape(h.UserName()))
	header.Set(api.HeaderFolder, url.PathEscape(h.WorkDir))
	if h.Getenv("GIT_EXEC_PATH") != "" { // git sets that for the programs it starts
		header.Set(api.HeaderGitHook, "1")
	}
	header[api.HeaderSession] = tools.SessionTokens(h)
	addLinkHeaders(header, h)
	start := func(ctx context.Context) error { return daemon.Start(ctx, h, folder) }
	return &Client{h, api.Endpoint{Socket: choices.Socket, Header: header, Start: start}}, nil
}

// Running returns a client for the folder's relay, if one is running. The client never starts a
// relay, so it suits a check or a dry run. Use it only to list things: it gives a placeholder
// for a name, because the routes want one, and listing puts nobody on the roster.
func Running(folder host.Folder) (_ *Client, isRunning bool) {
	relay, isRunning := daemon.Find(folder)
	if !isRunning || relay.Stopped() {
		return nil, false
	}
	return &Client{endpoint: api.Endpoint{Socket: relay.Socket, Header: http.Header{api.HeaderUser: {"user"}}}}, true
}

// Agents lists who can be messaged: sessions by tool, then people.
func (c *Client) Agents(ctx context.Context) ([]api.Agent, error) {
	directory, err := c.Directory(ctx)
	return directory.Agents, err
}

// Directory returns what Agents does, and also the roles that no running session has.
func (c *Client) Directory(ctx context.Context) (api.Agents, error) {
	return call[api.Agents](ctx, c.endpoint, http.MethodGet, "/agents", nil)
}

func call[T any](ctx context.Context, endpoint api.Endpoint, method, path string, body io.Reader) (T, error) {
	answer, err := api.Call[T](ctx, endpoint, method, path, body)
	return answer, api.Explain(endpoint.Socket, err)
}
