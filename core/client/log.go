package client

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"agentrelay.invalid/relay/core/api"
)

// LogQuery picks messages from the log. The zero value picks them all.
type LogQuery struct {
	With   string // a session's or person's name, or #channel
	Other  string // a second name: only what the two sent each other
	Grep   string // only messages with this in their text, in any case
	Since  time.Time
	Until  time.Time // not included
	Before uint64    // only messages with a lower id
	Limit  uint      // only the latest so many
}

func (q LogQuery) filter() url.Values {
	values := url.Values{}
	for name, text := range map[string]string{"with": q.With, "other": q.Other, "grep": q.Grep} {
		if text != "" {
			values.Set(name, text)
		}
	}
	for name, moment := range map[string]time.Time{"since": q.Since, "until": q.Until} {
		if !moment.IsZero() {
			values.Set(name, moment.UTC().Format(time.RFC3339Nano))
		}
	}
	return values
}

// Log calls take with each page of messages, oldest first, and at least once. It marks nothing as
// read. Inside a session the log shows only what that session sent or received.
func (c *Client) Log(ctx context.Context, query LogQuery, take func(api.LogPage) error) error {
	values := query.filter()
	values.Set("before", strconv.FormatUint(query.Before, 10))
	values.Set("limit", strconv.FormatUint(uint64(query.Limit), 10))
	return EachPage(ctx, take, func(previous *api.LogPage) (api.LogPage, error) {
		if previous != nil {
			values.Del("limit")
			values.Set("after", strconv.FormatUint(previous.Cursor, 10))
			values.Set("before", strconv.FormatUint(previous.End+1, 10))
		}
		return call[api.LogPage](ctx, c.endpoint, http.MethodGet, "/log?"+values.Encode(), nil)
	})
}

// Task is Log for one message and all that followed from it.
func (c *Client) Task(ctx context.Context, id uint64, take func(api.LogPage) error) error {
	return EachPage(ctx, take, func(previous *api.LogPage) (api.LogPage, error) {
		path := fmt.Sprintf("/task?id=%d", id)
		if previous != nil {
			path += fmt.Sprintf("&after=%d", previous.Cursor)
		}
		return call[api.LogPage](ctx, c.endpoint, http.MethodGet, path, nil)
	})
}

// EachPage calls take with each page that fetch returns, up to the last. fetch is first called with nil.
func EachPage(ctx context.Context, take func(api.LogPage) error, fetch func(previous *api.LogPage) (api.LogPage, error)) error {
	for previous := (*api.LogPage)(nil); ctx.Err() == nil; {
		page, err := fetch(previous)
		if err != nil {
			return err
		}
		if err := take(page); err != nil || page.Cursor >= page.End {
			return err
		}
		previous = &page
	}
	return ctx.Err()
}
