package main

import (
	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core/messaging"
	"agentrelay.invalid/relay/screens"
)

func (a *app) agentsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "agents",
		Short: "List the sessions and people that can be messaged",
		Example: `  relay agents
  relay agents --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			client, err := messaging.Connect(a.host, "")
			if err != nil {
				return err
			}
			agents, err := client.Agents(cmd.Context())
			if err != nil {
				return err
			}
			return a.report(asJSON, map[string]any{"agents": agents}, true, func() { screens.PrintAgents(a.stdout, agents) })
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON document")
	return cmd
}
