package main

import (
	"context"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/screens"
)

func (a *app) linksCommand() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use:     "links [ID]",
		Short:   "List the linked machines, and the messages held for your approval",
		Long:    "Lists the linked machines, and the messages held for your approval. With an ID, it shows all of that message.",
		Example: "  relay links\n  relay links 12",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.withClient(func(ctx context.Context, args []string) error {
			if len(args) > 0 {
				return a.printHeld(ctx, args)
			}
			links, err := a.client.Links(ctx)
			if err != nil {
				return err
			}
			return a.printJSONOrText(links, screens.NewTheme(a.stdout).LinksText(a.host, links))
		}),
	})
}

func (a *app) printHeld(ctx context.Context, args []string) error {
	ids, err := parseNumbers(args, "a message", "`relay links` lists those that are held.")
	if err != nil {
		return err
	}
	held, err := a.client.Held(ctx, ids[0])
	if err != nil {
		return err
	}
	return a.printJSONOrText(held, screens.HeldText(a.host, held))
}
