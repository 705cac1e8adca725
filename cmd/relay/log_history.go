package main

import (
	"context"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/relay"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/host"
)

// history is where `relay log` and `relay show` read: the relay, or the store that an uninstall has left.
type history interface {
	Log(ctx context.Context, query client.LogQuery, take func(api.LogPage) error) error
	Task(ctx context.Context, id uint64, take func(api.LogPage) error) error
	Posts(ctx context.Context, channel string, limit uint) ([]api.Message, error)
}

func (a *app) withHistory(read func(history) error) (err error) {
	if a.client, err = client.Connect(a.host, a.as); err == nil {
		return read(a.client)
	}
	folder := host.FolderOf(a.host)
	if !daemon.HasKeptMessages(folder) {
		return err
	}
	kept, err := relay.OpenKept(folder)
	if err != nil {
		return err
	}
	defer kept.Close()
	return read(kept)
}
