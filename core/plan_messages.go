package core

import (
	"fmt"
	"slices"

	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/host"
)

// dropMessages plans to stop the built-in relay, and to delete its messages unless the person keeps them.
func (b *builder) dropMessages() {
	if !b.removesAll() {
		return
	}
	b.plan.stopRelay = true
	b.dropStore()
	b.dropStoresSetAside()
}

func (b *builder) dropStore() {
	count, paths, err := daemon.Stored(b.Folder)
	what := fmt.Sprintf("stored messages: %d", count)
	if err != nil && len(paths) == 0 {
		b.leaveInPlace(err.Error())
		return
	} else if err != nil {
		what = "stored messages, which could not be counted"
	}
	if b.keepMessages {
		if len(paths) > 0 {
			b.own.Notes = append(b.own.Notes, fmt.Sprintf("Kept in %s, as you asked: %s.", b.Host.Short(string(b.Folder)), what))
		}
		return
	}
	b.plan.Messages = count
	b.plan.dropMessages = true
	for _, path := range storeFirst(b.Folder, paths) {
		note := "attached to a message"
		switch path {
		case b.Folder.Messages():
			note = what
		case txn.Temp(b.Folder.Messages()):
			note = "left by an interrupted relay"
		}
		b.discard(path, note)
	}
}

// storeFirst puts the store ahead of the attachments, so that one step deletes every message, and
// no message is ever left without its attachments.
func storeFirst(folder host.Folder, paths []string) []string {
	if !slices.Contains(paths, folder.Messages()) {
		return paths
	}
	return append([]string{folder.Messages()}, record.Without(paths, folder.Messages())...)
}

func (b *builder) dropStoresSetAside() {
	for _, file := range daemon.SetAsideFiles(b.Folder) {
		switch path := file.Path; {
		case !file.IsStore:
			b.leaveInPlace(path + ": a repair set it aside, and it does not look like a message store")
		case b.keepMessages:
			b.own.Notes = append(b.own.Notes, fmt.Sprintf("Kept, as you asked: %s, a damaged message store.", b.Host.Short(path)))
		default:
			b.discard(path, "a damaged message store that a repair set aside, with any messages in it")
		}
	}
}

func (b *builder) leaveInPlace(what string) {
	b.own.Notes = append(b.own.Notes, fmt.Sprintf("Left in place: %s. If you do not need it, remove it by hand.", what))
}
