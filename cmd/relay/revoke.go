package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core/sys/printable"
	"agentrelay.invalid/relay/screens"
)

func (a *app) revokeCommand() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use:               "revoke [NUMBER]",
		Short:             "List the pairs that you approved with --always, or take one back",
		Example:           "  relay revoke\n  relay revoke 1",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completePairs,
		RunE: a.withClient(func(ctx context.Context, args []string) error {
			ids, err := parseNumbers(args, "a pair", "`relay revoke` lists them.")
			if err != nil {
				return err
			}
			if len(ids) == 0 {
				list, err := a.client.Approvals(ctx)
				if err != nil {
					return err
				}
				return a.printJSONOrText(map[string]any{"pairs": list.Pairs}, screens.PairsText(a.host, list.Pairs))
			}
			pair, err := a.client.Revoke(ctx, ids[0])
			if err != nil {
				return err
			}
			return a.printJSONOrText(pair, printable.Line(fmt.Sprintf("Messages from %s to %s are checked again.", pair.From, pair.To))+"\n")
		}),
	})
}
