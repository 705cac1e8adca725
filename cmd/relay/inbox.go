package main

import (
	"context"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core/messaging"
	"agentrelay.invalid/relay/screens"
)

func (a *app) inboxCommand() *cobra.Command {
	return a.withIdentity(&cobra.Command{
		Use:     "inbox",
		Short:   "Print your unread messages, and mark them read",
		Example: "  relay inbox\n  relay inbox --as ci --json",
		Args:    cobra.NoArgs,
		RunE:    a.connected(a.printInbox),
	})
}

// printInbox marks messages only once all are printed, as half a document is of no use to its reader.
func (a *app) printInbox(ctx context.Context, _ []string) error {
	var printed []messaging.Message
	list := newListing(a, screens.InboxText)
	err := a.client.InboxPages(ctx, func(page []messaging.Message) error {
		for _, message := range page {
			printed = append(printed, messaging.Message{ID: message.ID})
		}
		return list.add(page)
	})
	if err := list.finish(err, nil); err != nil {
		return err
	}
	if err := a.client.MarkRead(ctx, printed...); err != nil {
		return afterJSONError{err}
	}
	return nil
}
