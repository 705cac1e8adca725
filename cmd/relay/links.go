package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core"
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
				return a.withHeld(a.showHeld)(ctx, args)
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
	return a.heldCommand("approve", "Hand a held message to its session", a.approve)
}

func (a *app) declineCommand() *cobra.Command {
	return a.heldCommand("decline", "Drop a held message, and tell its sender", a.decline)
}

// heldAction is something to do with a held message.
type heldAction func(ctx context.Context, id uint64) error

func (a *app) heldCommand(name, short string, act heldAction) *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: name + " ID", Short: short, Example: "  relay links\n  relay " + name + " 12",
		Args: cobra.ExactArgs(1), RunE: a.connected(a.withHeld(act)),
	})
}

func (a *app) withHeld(act heldAction) func(context.Context, []string) error {
	return func(ctx context.Context, args []string) error {
		id, err := strconv.ParseUint(args[0], 10, 64)
		if err != nil {
			return usageError(fmt.Sprintf("%.80q is not the number of a message", args[0]), "`relay links` lists those that are held.")
		}
		return act(ctx, id)
	}
}

func (a *app) showHeld(ctx context.Context, id uint64) error {
	held, err := a.client.Held(ctx, id)
	if err != nil {
		return err
	}
	return a.printEither(held, screens.HeldText(a.host, held))
}

func (a *app) approve(ctx context.Context, id uint64) error {
	receipt, err := a.client.Approve(ctx, id)
	if err != nil {
		return err
	}
	return a.printEither(receipt, screens.SentText(a.host, receipt))
}

func (a *app) decline(ctx context.Context, id uint64) error {
	held, err := a.client.Decline(ctx, id)
	if err != nil {
		return err
	}
	return a.printEither(held, core.Printable(fmt.Sprintf("Declined message %d from @%s.", held.ID, held.From))+"\n")
}
