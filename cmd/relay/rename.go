package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/messaging"
)

func (a *app) renameCommand() *cobra.Command {
	m := &messenger{app: a}
	cmd := &cobra.Command{
		Use:               "rename OLD NEW",
		Short:             "Give a session a name of your own",
		Long:              "Give a session a name of your own. It keeps its messages, and has the name again when it is resumed.",
		Example:           withSessionNames("  relay rename {1}-2 reviewer"),
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: a.completeNames(isSession),
		RunE: func(cmd *cobra.Command, args []string) error {
			client, err := messaging.Connect(a.host, "")
			if err != nil {
				return err
			}
			renamed, err := client.Rename(cmd.Context(), args[0], args[1])
			if err != nil {
				return err
			}
			return m.printEither(renamed, core.Printable(fmt.Sprintf("@%s is now @%s.", renamed.From, renamed.To))+"\n")
		},
	}
	cmd.Flags().BoolVar(&m.asJSON, "json", false, "print one JSON document")
	return cmd
}
