package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/sys/printable"
)

func (a *app) pauseCommand() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use:   "pause NAME",
		Short: "Keep all messages from a session",
		Long: `Keep all messages from a session until ` + "`relay resume`" + `. They wait, and their senders are told.
A paused session can message only people. Its running turn is not stopped.
The pause stays with the name, so a session that is restarted is still paused.
NAME may be a comma-separated list, a dot, @repo or @all, as for ` + "`relay send`.",
		Example:           withSessionNames("  relay pause {1}\n  relay pause @all"),
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeNames(isSession, api.Everyone),
		RunE:              a.runPauseOrResume((*client.Client).Pause, "Paused", "No session is running."),
	})
}

func (a *app) resumeCommand() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use:               "resume [NAME]",
		Short:             "Let messages reach a session again",
		Long:              "Let messages reach a session again, after `relay pause` or after you interrupted its turn.\nWith no NAME, every session is resumed.",
		Example:           withSessionNames("  relay resume {1}\n  relay resume"),
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeNames(isSession, api.Everyone),
		RunE:              a.runPauseOrResume((*client.Client).Resume, "Resumed", "Nothing was paused."),
	})
}

// pauseOrResume is the client's Pause or Resume method.
type pauseOrResume func(client *client.Client, ctx context.Context, name string) ([]string, error)

// runPauseOrResume returns a cobra RunE that acts on the named sessions, or on all if none is named.
// It prints done before their names, or ifNone if there were none.
func (a *app) runPauseOrResume(act pauseOrResume, done, ifNone string) func(*cobra.Command, []string) error {
	return a.withClient(func(ctx context.Context, args []string) error {
		name := api.Everyone
		if len(args) > 0 {
			name = args[0]
		}
		names, err := act(a.client, ctx, name)
		if err != nil {
			return err
		}
		text := ifNone
		if len(names) > 0 {
			text = done + " @" + strings.Join(names, ", @") + "."
		}
		return a.printJSONOrText(map[string]any{"sessions": names}, printable.Line(text)+"\n")
	})
}
