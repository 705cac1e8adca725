package main

import (
	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/tools"
)

func (a *app) disableCommand() *cobra.Command {
	return a.withJobFlags(&cobra.Command{
		Use:       "disable TOOL",
		Short:     "Take one tool out, and remember that",
		Long:      "Takes one tool out and leaves the others. It stays out until `relay init --tools` names it.\n\n" + toolList(),
		Example:   "  relay disable " + tools.IDs()[0] + " --yes",
		Args:      cobra.ExactArgs(1),
		ValidArgs: tools.IDs(),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.runJob(cmd.Context(), core.Job{Operation: record.Disable, Tool: args[0]})
		},
	})
}
