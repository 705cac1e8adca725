package main

import (
	"github.com/spf13/cobra"
)

// messageCommand is Agent Relay's spelling of send and inbox. The help leaves it out.
func (a *app) messageCommand() *cobra.Command {
	s := &sendRun{app: a, noStdin: true}

	send := &cobra.Command{Use: "send NAME TEXT", Short: "Like relay send NAME TEXT", Args: cobra.ExactArgs(2)}
	send.RunE = func(cmd *cobra.Command, args []string) error {
		return s.run(cmd.Context(), args[0], args[1], s.sendToOne)
	}
	s.addFlags(send)

	check := &cobra.Command{Use: "check", Short: "Like relay inbox", Args: cobra.NoArgs, RunE: a.withClient(a.printInbox)}

	cmd := commandGroup("message", "Other names for relay send and relay inbox",
		commandGroup("dm", "Direct messages", send), commandGroup("inbox", "Messages sent to you", check))
	cmd.Hidden = true
	return a.withAsAndJSON(cmd)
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
