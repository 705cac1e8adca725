package tui

import (
	"cmp"
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"agentrelay.invalid/relay/core/messaging"
	"agentrelay.invalid/relay/screens/console"
)

// consoleFPS is half the default, since the renderer's timer is all that an idle console runs.
const consoleFPS = 30

// Console shows the relay's traffic until the person quits or ctx ends. It opens on the
// conversation with a name or #channel, or on all traffic if with is empty.
func Console(ctx context.Context, t Terminal, client *messaging.Client, with string) error {
	// A wrong name or a broken relay is an ordinary error, before the screen is taken over.
	if err := client.Log(ctx, messaging.LogQuery{With: with, Before: 1}, func(messaging.LogPage) error { return nil }); err != nil {
		return err
	}
	open, closeConsole := context.WithCancel(ctx)
	defer closeConsole()
	program := tea.NewProgram(console.New(open, t.Host, client, t.Out, with),
		tea.WithInput(t.In), tea.WithOutput(t.Out), tea.WithAltScreen(), tea.WithoutSignalHandler(), tea.WithFPS(consoleFPS))
	defer context.AfterFunc(ctx, program.Quit)()
	_, err := program.Run()
	return cmp.Or(ctx.Err(), err)
}
