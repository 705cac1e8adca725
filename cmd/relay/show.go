package main

import (
	"context"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/screens"
)

func (a *app) showCommand() *cobra.Command {
	var markdown bool
	cmd := a.withAsAndJSON(&cobra.Command{
		Use:   "show ID",
		Short: "Print a message with all that followed from it",
		Long: `Print a message with all that followed from it, oldest first: the replies, and what sessions
sent each other while they worked on it. Nothing is marked as read.
Inside a session, it prints only what that session sent or received.`,
		Example:           "  relay show 12\n  relay show 12 --markdown | gh pr comment --body-file -",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: firstOnly(a.completeMessages(isAnyMessage)),
		RunE: func(cmd *cobra.Command, args []string) error {
			text := screens.NewTheme(a.stdout).LogText
			if markdown {
				text = screens.LogMarkdown
			}
			return a.printTask(cmd.Context(), args, text)
		},
	})
	cmd.Flags().BoolVar(&markdown, "markdown", false, "print Markdown, as for a pull request")
	cmd.MarkFlagsMutuallyExclusive("markdown", "json")
	return cmd
}

func (a *app) printTask(ctx context.Context, args []string, text func([]api.LoggedMessage) string) error {
	ids, err := parseMessageIDs(args)
	if err != nil {
		return err
	}
	return a.withHistory(func(past history) error {
		list := newListing(a, text)
		return list.finish(past.Task(ctx, ids[0], func(page api.LogPage) error { return list.add(page.Messages) }), nil)
	})
}
