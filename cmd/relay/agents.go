package main

import (
	"context"
	"os"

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
		RunE: a.connected(func(ctx context.Context, _ []string) error {
			agents, err := a.client.Agents(ctx)
			if err != nil {
				return err
			}
			return a.printEither(map[string]any{"agents": agents}, screens.NewTheme(a.stdout).AgentsText(a.host, agents, a.columns()))
		}),
	})
}

// columns is the terminal's width, or 0 if the output is no terminal.
func (a *app) columns() int {
	file, isFile := a.stdout.(*os.File)
	if !isFile {
		return 0
	}
	width, _, _ := term.GetSize(file.Fd())
	return width
}
