package main

import (
	"strings"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core/client"
)

func (a *app) consoleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "console [NAME [NAME] | '#CHANNEL']",
		Short: "Watch and join every conversation, live",
		Long: `A full-screen view of your sessions and what they say, with a line to write in.
It opens on all traffic unless you name a conversation, or two for a pair. It rings when a
message comes for you or a session needs you. Press ? in it for the keys.`,
		Example:           withSessionNames("  relay console\n  relay console {1}"),
		Args:              cobra.MaximumNArgs(2),
		ValidArgsFunction: a.completeNames(isAnyone),
		RunE: func(cmd *cobra.Command, args []string) error {
			terminal := a.terminal(false)
			if !a.onTerminal() || terminal.Plain {
				return usageError("the console needs a full-screen terminal", "`relay log --follow` prints the same messages line by line, and `relay send` writes one.")
			}
			client, err := client.Connect(a.host, a.as)
			if err != nil {
				return err
			}
			return terminal.Console(cmd.Context(), client, strings.Join(args, " "))
		},
	}
	return a.withAs(cmd)
}
