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
	m := &messenger{app: a}
	cmd := &cobra.Command{
		Use:     "links [ID]",
		Short:   "List the linked machines, and the messages held for your approval",
		Long:    "Lists the linked machines, and the messages held for your approval. With an ID, it shows all of that message.",
		Example: "  relay links\n  relay links 12",
		Args:    cobra.MaximumNArgs(1),
		RunE: m.connected(func(ctx context.Context, args []string) error {
			if len(args) > 0 {
				return m.withHeld(m.showHeld)(ctx, args)
			}
			links, err := m.client.Links(ctx)
			if err != nil {
				return err
			}
			return m.printEither(links, screens.NewTheme(a.stdout).LinksText(a.host, links))
		}),
	}
	cmd.Flags().BoolVar(&m.asJSON, "json", false, "print one JSON document")
	return cmd
}

func (a *app) approveCommand() *cobra.Command {
	m := &messenger{app: a}
	return m.heldCommand("approve", "Hand a held message to its session", m.approve)
}

func (a *app) declineCommand() *cobra.Command {
	m := &messenger{app: a}
	return m.heldCommand("decline", "Drop a held message, and tell its sender", m.decline)
}

// heldAction is something to do with a held message.
type heldAction func(ctx context.Context, id uint64) error

func (m *messenger) heldCommand(name, short string, act heldAction) *cobra.Command {
	cmd := &cobra.Command{
		Use: name + " ID", Short: short, Example: "  relay links\n  relay " + name + " 12",
		Args: cobra.ExactArgs(1), RunE: m.connected(m.withHeld(act)),
	}
	cmd.Flags().BoolVar(&m.asJSON, "json", false, "print one JSON document")
	return cmd
}

func (m *messenger) withHeld(act heldAction) func(context.Context, []string) error {
	return func(ctx context.Context, args []string) error {
		id, err := strconv.ParseUint(args[0], 10, 64)
		if err != nil {
			return usageError(fmt.Sprintf("%.80q is not the number of a message", args[0]), "`relay links` lists those that are held.")
		}
		return act(ctx, id)
	}
}

func (m *messenger) showHeld(ctx context.Context, id uint64) error {
	held, err := m.client.Held(ctx, id)
	if err != nil {
		return err
	}
	return m.printEither(held, screens.HeldText(m.host, held))
}

func (m *messenger) approve(ctx context.Context, id uint64) error {
	receipt, err := m.client.Approve(ctx, id)
	if err != nil {
		return err
	}
	return m.printEither(receipt, screens.SentText(m.host, receipt))
}

func (m *messenger) decline(ctx context.Context, id uint64) error {
	held, err := m.client.Decline(ctx, id)
	if err != nil {
		return err
	}
	return m.printEither(held, core.Printable(fmt.Sprintf("Declined message %d from @%s.", held.ID, held.From))+"\n")
}
