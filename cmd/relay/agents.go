package main

import (
	"context"
	"os"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/screens"
)

func (a *app) agentsCommand() *cobra.Command {
	m := &messenger{app: a}
	cmd := &cobra.Command{
		Use:   "agents",
		Short: "List the sessions and people that can be messaged",
		Example: `  relay agents
  relay agents --json`,
		Args: cobra.NoArgs,
		RunE: m.connected(func(ctx context.Context, _ []string) error {
			agents, err := m.client.Agents(ctx)
			if err != nil {
				return err
			}
			return m.printEither(map[string]any{"agents": agents}, screens.NewTheme(a.stdout).AgentsText(a.host, agents, a.columns()))
		}),
	}
	m.addJSONFlag(cmd)
	return cmd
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
