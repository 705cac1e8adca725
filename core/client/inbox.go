package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"

	"agentrelay.invalid/relay/core/api"
)

const (
	// markBatch keeps a list of ids within the size of one request.
	markBatch = 10_000
	// defaultPosts is what a limit of 0 stands for.
	defaultPosts = 50
)

// InboxPages calls take with each page of unread messages, oldest first. They stay unread until MarkRead.
func (c *Client) InboxPages(ctx context.Context, take func([]api.Message) error) error {
	for after := uint64(0); ; {
		page, err := call[api.Messages](ctx, c.endpoint, http.MethodGet, fmt.Sprintf("/inbox?after=%d", after), nil)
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
		if _, err := call[any](ctx, c.endpoint, http.MethodPost, "/inbox/read", bytes.NewReader(body)); err != nil {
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
		page, err := call[api.Messages](ctx, c.endpoint, http.MethodGet, path, nil)
		posts = slices.Insert(posts, 0, page.Messages...)
		if err != nil || !page.More || len(posts) == wanted {
			return posts, err
		}
	}
}
