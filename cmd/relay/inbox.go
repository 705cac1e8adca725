package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/screens"
)

func (a *app) inboxCommand() *cobra.Command {
	return a.withAsAndJSON(&cobra.Command{
		Use:     "inbox",
		Short:   "Print your unread messages, and mark them read",
		Long:    "Print your unread messages, and mark them read. The start of each message that waits for your approval follows.",
		Example: "  relay inbox\n  relay inbox --as ci --json",
		Args:    cobra.NoArgs,
		RunE:    a.withClient(a.printInbox),
	})
}

// printInbox marks messages as read only once all are printed, because half a JSON document is of no
// use to its reader.
func (a *app) printInbox(ctx context.Context, _ []string) error {
	var printed []api.Message
	list := newListing(a, screens.InboxText)
	err := a.client.InboxPages(ctx, func(page []api.Message) error {
		for _, message := range page {
			printed = append(printed, api.Message{ID: message.ID})
		}
		return list.add(page)
	})
	held := a.heldForPerson(ctx)
	if err := list.finish(err, map[string]any{"held": held}); err != nil {
		return err
	}
	if len(held) > 0 && !a.asJSON {
		fmt.Fprint(a.stdout, "\n", screens.QueueText(a.host, held))
	}
	if err := a.client.MarkRead(ctx, printed...); err != nil {
		return afterJSONError{err}
	}
	return nil
}

// heldForPerson returns the messages that wait for approval. Inside a session it returns none, because
// the relay gives a session no text of them. It ignores errors, so that the messages already printed
// are still marked as read.
func (a *app) heldForPerson(ctx context.Context) []api.HeldMessage {
	list, _ := a.client.Approvals(ctx)
	return slices.DeleteFunc(append([]api.HeldMessage{}, list.Held...), func(held api.HeldMessage) bool {
		return held.Text == "" && len(held.Files) == 0
	})
}
