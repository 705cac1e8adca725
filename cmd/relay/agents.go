package main

import (
	"context"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/screens"
)

func (a *app) agentsCommand() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use:   "agents",
		Short: "List the sessions and people that can be messaged",
		Example: `  relay agents
  relay agents --json`,
		Args: cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, _ []string) error {
			directory, err := a.client.Directory(ctx)
			if err != nil {
				return err
			}
			columns, _, _ := term.GetSize(a.stdout.Fd()) // 0 if it is no terminal
			theme := screens.NewTheme(a.stdout)
			return a.printJSONOrText(directory, theme.AgentsText(a.host, directory.Agents, columns)+theme.FreeRolesText(a.host, directory, columns))
		}),
	})
}
