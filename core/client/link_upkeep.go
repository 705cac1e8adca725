package client

import (
	"context"
	"net/http"
	"net/url"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/remote"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools"
)

// addLinkHeaders tells the relay where the person's ssh agent and relay-hub are now. Both move: one
// with each restart of the machine, and the other with each upgrade.
func addLinkHeaders(header http.Header, h host.Host) {
	if !disk.Exists(link.Dir(host.FolderOf(h))) {
		return
	}
	hub, _ := link.FindHub(h) // a link that needs one says so
	header.Set(api.HeaderHub, url.PathEscape(hub))
	header.Set(api.HeaderAgentSocket, url.PathEscape(h.PathFrom(remote.AgentVariable)))
}

// From returns a client from Running that also says in which session, and with which ssh agent and hub, its command runs.
func (c *Client) From(h host.Host) *Client {
	from := *c
	from.endpoint.Header = c.endpoint.Header.Clone()
	from.endpoint.Header[api.HeaderSession] = tools.SessionTokens(h)
	addLinkHeaders(from.endpoint.Header, h)
	return &from
}

// RetryLink has the relay try a link again at once if it is down, even after a refused login.
func (c *Client) RetryLink(ctx context.Context, name string) error {
	endpoint := c.endpoint
	endpoint.Header = endpoint.Header.Clone()
	endpoint.Header.Set(api.HeaderRetryLink, name)
	_, err := call[api.Links](ctx, endpoint, http.MethodGet, "/links", nil)
	return err
}
