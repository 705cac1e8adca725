package plan

import (
	"fmt"

	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/txn"
)

// dropMessages plans the end of the built-in relay.
func (b *builder) dropMessages() {
	if !b.leaving() {
		return
	}
	b.plan.stopRelay = true
	count, paths, err := b.relay.Stored()
	what := fmt.Sprintf("stored messages: %d", count)
	if err != nil && len(paths) == 0 {
		b.own.Notes = append(b.own.Notes, fmt.Sprintf("Left in place: %v. If you do not need it, remove it by hand.", err))
		return
	} else if err != nil {
		what = "stored messages, which could not be counted"
	}
	if b.KeepMessages {
		if len(paths) > 0 {
			b.own.Notes = append(b.own.Notes, fmt.Sprintf("Kept in %s, as you asked: %s.", b.Host.Short(string(b.Folder)), what))
		}
		return
	}
	b.plan.Messages, b.plan.dropMessages = count, true
	for _, path := range paths {
		step := tool.Step{Change: txn.Change{Op: txn.Discard, Path: path}, Note: "attached to a message"}
		if path == b.Folder.Messages() {
			step.Note = what
		}
		b.Steps = append(b.Steps, step)
	}
}
