package relay

import (
	"context"
	"math"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/relay/mail"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/host"
)

// Kept reads the messages that an uninstall has left, with no relay. Its methods are those of
// client.Client. It starts nothing, and writes nothing in the folder.
type Kept struct {
	history mail.History
	view    roster.View
}

// keptReader is a person, who may see every message. No relay is there to tell who is asking.
var keptReader = roster.Agent{Agent: store.Agent{Kind: api.Person}}

// OpenKept opens the folder's store.
func OpenKept(folder host.Folder) (*Kept, error) {
	messages, err := store.OpenToRead(folder)
	if err != nil {
		return nil, err
	}
	agents, err := roster.Load(roster.Config{Folder: folder, Store: messages})
	if err != nil {
		_ = messages.Close()
		return nil, err
	}
	gate := mail.Gate{Store: messages, Roster: agents}
	outcomes := &mail.Tracker{Store: messages, Roster: agents, Gate: gate}
	return &Kept{mail.History{Store: messages, Roster: agents, Gate: gate, Outcomes: outcomes}, agents.Latest(roster.View{})}, nil
}

// Close releases the store.
func (k *Kept) Close() error { return k.history.Store.Close() }

// Log calls take with each page of messages, oldest first.
func (k *Kept) Log(ctx context.Context, q client.LogQuery, take func(api.LogPage) error) error {
	query := mail.LogQuery{With: q.With, Other: q.Other, Grep: q.Grep, Since: q.Since, Until: q.Until, Before: q.Before, Limit: uint64(q.Limit)}
	return client.EachPage(ctx, take, func(previous *api.LogPage) (api.LogPage, error) {
		if previous != nil {
			query.After, query.Limit = previous.Cursor, 0
		}
		return k.history.Page(k.view, keptReader, query)
	})
}

// Task calls take with each page of a message and of what followed from it.
func (k *Kept) Task(ctx context.Context, id uint64, take func(api.LogPage) error) error {
	return client.EachPage(ctx, take, func(previous *api.LogPage) (api.LogPage, error) {
		if previous == nil {
			previous = &api.LogPage{}
		}
		return k.history.Task(k.view, keptReader, id, previous.Cursor)
	})
}

// Posts returns up to limit of a channel's latest posts, oldest first.
func (k *Kept) Posts(ctx context.Context, channel string, limit uint) (posts []api.Message, err error) {
	err = k.Log(ctx, client.LogQuery{With: channel, Limit: min(limit, math.MaxInt)}, func(page api.LogPage) error {
		for _, entry := range page.Messages {
			posts = append(posts, entry.Message)
		}
		return nil
	})
	return posts, err
}
