package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/messaging"
	"agentrelay.invalid/relay/screens"
)

func (a *app) linksCommand() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use:     "links [ID]",
		Short:   "List the linked machines, and the messages held for your approval",
		Long:    "Lists the linked machines, and the messages held for your approval. With an ID, it shows all of that message.",
		Example: "  relay links\n  relay links 12",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.connected(func(ctx context.Context, args []string) error {
			if len(args) > 0 {
				return withHeld(ctx, a, args[0], a.client.Held, screens.HeldText)
			}
			links, err := a.client.Links(ctx)
			if err != nil {
				return err
			}
			return a.printEither(links, screens.NewTheme(a.stdout).LinksText(a.host, links))
		}),
	})
}

func (a *app) approveCommand() *cobra.Command {
	return a.heldCommand("approve", "Hand a held message to its session", func(ctx context.Context, args []string) error {
		return withHeld(ctx, a, args[0], a.client.Approve, screens.SentText)
	})
}

func (a *app) declineCommand() *cobra.Command {
	return a.heldCommand("decline", "Drop a held message, and tell its sender", func(ctx context.Context, args []string) error {
		return withHeld(ctx, a, args[0], a.client.Decline, declinedText)
	})
}

func declinedText(_ core.Host, held messaging.HeldMessage) string {
	return core.Printable(fmt.Sprintf("Declined message %d from @%s.", held.ID, held.From)) + "\n"
}

func (a *app) heldCommand(name, short string, run func(context.Context, []string) error) *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: name + " ID", Short: short, Example: "  relay links\n  relay " + name + " 12",
		Args: cobra.ExactArgs(1), RunE: a.connected(run),
	})
}

// withHeld does something with the held message whose number was typed, and prints the answer.
func withHeld[T any](ctx context.Context, a *app, typed string, do func(context.Context, uint64) (T, error), text func(core.Host, T) string) error {
	id, err := strconv.ParseUint(typed, 10, 64)
	if err != nil {
		return usageError(fmt.Sprintf("%.80q is not the number of a message", typed), "`relay links` lists those that are held.")
	}
	answer, err := do(ctx, id)
	if err != nil {
		return err
	}
	return a.printEither(answer, text(a.host, answer))
}
