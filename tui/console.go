package tui

import (
	"cmp"
	"context"
	"strings"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/screens/console"
)

// Console shows the relay's traffic until the person quits or ctx ends. It opens on the
// conversation with a name or #channel, on that of two names with a space between, or on all
// traffic if with is empty.
func Console(ctx context.Context, t Terminal, conn *client.Client, with string) error {
	// A wrong name or a broken relay is an ordinary error, before the screen is taken over.
	first, second, _ := strings.Cut(with, " ")
	if err := conn.Log(ctx, client.LogQuery{With: first, Other: second, Before: 1}, func(api.LogPage) error { return nil }); err != nil {
		return err
	}
	open, closeConsole := context.WithCancel(ctx)
	defer closeConsole()
	err := runQuietly(ctx, t, console.New(open, t.Host, conn, t.Out, with).(alerter))
	return cmp.Or(ctx.Err(), err)
}
