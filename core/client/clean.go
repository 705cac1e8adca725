package client

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/api"
)

// CleanQuery picks the messages to delete: those with some ids or, if there are none, those sent
// before a time that every recipient has finished with.
type CleanQuery struct {
	IDs    []uint64
	Before time.Time
}

// PlanClean says what Clean would delete. It changes nothing.
func (c *Client) PlanClean(ctx context.Context, query CleanQuery) (api.CleanPlan, error) {
	values := url.Values{"ids": {strings.Trim(fmt.Sprint(query.IDs), "[]")}}
	if len(query.IDs) == 0 {
		values = url.Values{"until": {query.Before.UTC().Format(time.RFC3339Nano)}}
	}
	return call[api.CleanPlan](ctx, c.endpoint, http.MethodGet, "/clean?"+values.Encode(), nil)
}

// Clean deletes the messages of a query's plan, and returns once their bytes are in none of relay's files.
func (c *Client) Clean(ctx context.Context, query CleanQuery, plan api.CleanPlan) (api.Cleaned, error) {
	path := "/clean"
	if len(query.IDs) == 0 {
		path += "?finished=1"
	}
	return call[api.Cleaned](ctx, c.endpoint, http.MethodPost, path, bytes.NewReader(plan.Picked))
}
