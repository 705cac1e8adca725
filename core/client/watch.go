package client

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/problem"
)

const (
	// maxRestarts is how many streams in a row may break before their first event.
	maxRestarts = 3
	// restartPause gives a relay that is stopping the time to let go of its socket.
	restartPause = 200 * time.Millisecond
)

// WatchQuery picks the messages to watch for.
type WatchQuery struct {
	// With, Other and Grep are as in a LogQuery.
	With, Other, Grep string

	After   uint64 // the cursor of a page or an event
	FromNow bool   // rather than from After
	States  bool   // also report who can be messaged, and changes to the latest messages' states
}

// Watch calls take with an event at once, and again at each change, until ctx ends or take fails.
// If the relay stops, Watch starts it again and misses no message. It marks nothing as read.
func (c *Client) Watch(ctx context.Context, query WatchQuery, take func(api.Event) error) error {
	for failures := 0; ; failures++ {
		var takeErr error
		err := c.stream(ctx, query, func(event api.Event) error {
			failures = 0
			query.After = event.Cursor
			query.FromNow = false
			takeErr = take(event)
			return takeErr
		})
		_, isPermanent := errors.AsType[*problem.Error](err) // a refusal, or a relay that cannot start
		switch {
		case takeErr != nil:
			return takeErr
		case ctx.Err() != nil:
			return ctx.Err()
		case isPermanent || errors.Is(err, api.ErrSilent) || failures == maxRestarts:
			return api.Explain(c.endpoint.Socket, err)
		}
		time.Sleep(restartPause)
	}
}

func (c *Client) stream(ctx context.Context, query WatchQuery, take func(api.Event) error) error {
	values := LogQuery{With: query.With, Other: query.Other, Grep: query.Grep}.filter()
	if !query.FromNow {
		values.Set("after", strconv.FormatUint(query.After, 10))
	}
	if query.States {
		values.Set("states", "1")
	}
	lines, err := c.endpoint.Stream(ctx, http.MethodGet, "/watch?"+values.Encode(), nil)
	if err != nil {
		return err
	}
	defer lines.Close()
	for decoder := json.NewDecoder(lines); ; {
		var event api.Event
		if err := decoder.Decode(&event); err != nil {
			return err
		}
		if err := take(event); err != nil {
			return err
		}
	}
}
