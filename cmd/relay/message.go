package main

import (
	"context"

	"github.com/spf13/cobra"
)

// messageCommand is the first release's spelling of send, inbox and log. Scripts rely on it, so
// it keeps working, but the help leaves it out.
func (a *app) messageCommand() *cobra.Command {
	s := &sending{app: a, noStdin: true}

	send := &cobra.Command{Use: "send NAME TEXT", Short: "Like relay send NAME TEXT", Args: cobra.ExactArgs(2)}
	send.RunE = func(cmd *cobra.Command, args []string) error { return s.run(cmd.Context(), args[0], args[1], s.toOne) }
	s.addDirectFlags(send)

	post := &cobra.Command{Use: "post CHANNEL TEXT", Short: "Like relay send '#CHANNEL' TEXT", Args: cobra.ExactArgs(2)}
	post.RunE = func(cmd *cobra.Command, args []string) error { return s.run(cmd.Context(), args[0], args[1], s.post) }
	s.addFlags(post)
	post.Flags().Uint64Var(&s.draft.Thread, "thread", 0, "reply in the thread of the post with this `ID`")

	list := &cobra.Command{Use: "list CHANNEL", Short: "Like relay log '#CHANNEL' --threads", Args: cobra.ExactArgs(1)}
	limit := list.Flags().Uint("limit", 50, "print at most `N` posts")
	list.RunE = a.connected(func(ctx context.Context, args []string) error { return a.printThreads(ctx, args[0], *limit) })

	check := &cobra.Command{Use: "check", Short: "Like relay inbox", Args: cobra.NoArgs, RunE: a.connected(a.printInbox)}

	cmd := commandGroup("message", "Older names for relay send, relay inbox and relay log",
		commandGroup("dm", "Direct messages", send), commandGroup("inbox", "Messages sent to you", check), post, list)
	cmd.Hidden = true
	return a.withIdentity(cmd)
}

// commandGroup treats a missing or unknown subcommand as wrong usage, where cobra would succeed.
func commandGroup(name, short string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return usageError("`"+cmd.CommandPath()+"` needs a command", exampleHint(cmd))
		},
	}
	group.AddCommand(commands...)
	return group
}
