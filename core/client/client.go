// Package client is how a person's commands and the console talk to the built-in relay.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"slices"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools"
)

const (
	// markBatch keeps a list of ids within the size of one request.
	markBatch = 10_000
	// defaultPosts is what a limit of 0 stands for.
	defaultPosts = 50
)

// Client is one person's side of the relay. It is safe for concurrent use.
type Client struct {
	host host.Host
	wire api.Endpoint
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
	return &Client{wire: api.Endpoint{Socket: relay.Socket, Header: http.Header{api.HeaderUser: {"user"}}}}, true
}

// Agents lists who can be messaged: sessions by tool, then people.
func (c *Client) Agents(ctx context.Context) ([]api.Agent, error) {
	directory, err := c.Directory(ctx)
	return directory.Agents, err
}

// Directory is Agents together with the free roles.
func (c *Client) Directory(ctx context.Context) (api.Agents, error) {
	return call[api.Agents](ctx, c.wire, http.MethodGet, "/agents", nil)
}

// InboxPages hands take the unread messages a page at a time, oldest first. They stay unread until MarkRead.
func (c *Client) InboxPages(ctx context.Context, take func([]api.Message) error) error {
	for after := uint64(0); ; {
		page, err := call[api.Messages](ctx, c.wire, http.MethodGet, fmt.Sprintf("/inbox?after=%d", after), nil)
		if err != nil || len(page.Messages) == 0 {
			return err
		}
		after = page.Messages[len(page.Messages)-1].ID
		if err := take(page.Messages); err != nil {
			return err
		}
	}
}

// MarkRead takes messages out of the inbox.
func (c *Client) MarkRead(ctx context.Context, messages ...api.Message) error {
	for batch := range slices.Chunk(messages, markBatch) {
		var ids []uint64
		for _, message := range batch {
			ids = append(ids, message.ID)
		}
		body, _ := json.Marshal(ids) // numbers always encode
		if _, err := call[any](ctx, c.wire, http.MethodPost, "/inbox/read", bytes.NewReader(body)); err != nil {
			return err
		}
	}
	return nil
}

// Posts returns up to limit of a channel's latest posts, oldest first.
func (c *Client) Posts(ctx context.Context, channel string, limit uint) ([]api.Message, error) {
	wanted := int(min(cmp.Or(limit, defaultPosts), math.MaxInt))
	posts := []api.Message{}
	for {
		path := fmt.Sprintf("/posts?channel=%s&limit=%d", url.QueryEscape(channel), wanted-len(posts))
		if len(posts) > 0 {
			path += fmt.Sprintf("&before=%d", posts[0].ID)
		}
		page, err := call[api.Messages](ctx, c.wire, http.MethodGet, path, nil)
		posts = slices.Insert(posts, 0, page.Messages...)
		if err != nil || !page.More || len(posts) == wanted {
			return posts, err
		}
	}
}

func call[T any](ctx context.Context, client api.Endpoint, method, path string, body io.Reader) (T, error) {
	answer, err := api.Call[T](ctx, client, method, path, body)
	return answer, api.Explain(client.Socket, err)
}
