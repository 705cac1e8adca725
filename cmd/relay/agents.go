package main

import (
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/messaging"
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
			return a.report(asJSON, map[string]any{"agents": agents}, true, func() { a.printAgents(agents) })
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON document")
	return cmd
}

func (a *app) printAgents(agents []messaging.Agent) {
	if len(agents) == 0 {
		fmt.Fprintln(a.stdout, "Nobody yet. Start Claude Code, or send a first prompt in OpenCode.")
		return
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tKIND\tSTATUS\tUNREAD")
	for _, agent := range agents {
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\n", core.Printable(agent.Name), core.Printable(agent.Kind), core.Printable(agent.Status), agent.Unread)
	}
	_ = table.Flush()
	for _, agent := range agents {
		if agent.Notice != "" {
			fmt.Fprintf(a.stdout, "\n%s\n", core.Printable(agent.Notice))
		}
	}
}
