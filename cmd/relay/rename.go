package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/sys/printable"
)

func (a *app) renameCommand() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use:   "rename OLD NEW",
		Short: "Give a session a name of your own",
		Long: `Give a session a name of your own. The name is a role: it stays with the folder and login, so the
next session there has it too, and gets what was sent to it with --later. Where a folder has
several roles, a session gets one by being resumed, or by being given that name in its own tool.
OLD may be NAME@LINK, if that machine accepts all.`,
		Example:           withSessionNames("  relay rename {1}-2 reviewer"),
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: a.completeNames(isSession),
		RunE: a.withClient(func(ctx context.Context, args []string) error {
			renamed, err := a.client.Rename(ctx, args[0], args[1])
			if err != nil {
				return err
			}
			text := fmt.Sprintf("@%s is now @%s.", renamed.From, renamed.To)
			if renamed.Paused {
				text += core.AsTyped(a.host, " It is paused until you run `relay resume "+renamed.To+"`.")
			}
			return a.printJSONOrText(renamed, printable.Line(text)+"\n")
		}),
	})
}
