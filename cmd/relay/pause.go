package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/printable"
)

func (a *app) pauseCommand() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use:   "pause NAME",
		Short: "Keep all messages from a session",
		Long: `Keep all messages from a session until ` + "`relay resume`" + `. They wait, and their senders are told.
A paused session can message only people. Its running turn is not stopped.
The pause stays with the name, so a session that is restarted is still paused.
NAME may be a comma-separated list, a dot, @repo or @all, as for ` + "`relay send`" + `.
On a linked machine that accepts all, NAME@LINK and @all@LINK work too, and @all covers its sessions.`,
		Example:           withSessionNames("  relay pause {1}\n  relay pause @all"),
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeNames(isSession, api.Everyone),
		RunE:              a.runPauseOrResume(true, "Paused", "No session is running."),
	})
}

func (a *app) resumeCommand() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use:               "resume [NAME]",
		Short:             "Let messages reach a session again",
		Long:              "Let messages reach a session again, after `relay pause` or after you interrupted its turn.\nWith no NAME, every session is resumed, also on the linked machines that accept all.",
		Example:           withSessionNames("  relay resume {1}\n  relay resume"),
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeNames(isSession, api.Everyone),
		RunE:              a.runPauseOrResume(false, "Resumed", "Nothing was paused."),
	})
}

// runPauseOrResume returns a cobra RunE that acts on the named sessions, or on all if none is named.
// It prints done before their names, or ifNone if there were none. It fails if a link did not confirm.
func (a *app) runPauseOrResume(paused bool, done, ifNone string) func(*cobra.Command, []string) error {
	return a.withClient(func(ctx context.Context, args []string) error {
		name := api.Everyone
		if len(args) > 0 {
			name = args[0]
		}
		changed, err := a.client.SetPaused(ctx, name, paused)
		if err != nil {
			return err
		}
		result := struct {
			OK bool `json:"ok"`
			api.SessionNames
		}{len(changed.Errors) == 0, changed}
		return a.printResult(result, result.OK, func() {
			if len(changed.Sessions) > 0 {
				fmt.Fprintln(a.stdout, printable.Line(done+" @"+strings.Join(changed.Sessions, ", @")+"."))
			} else if result.OK {
				fmt.Fprintln(a.stdout, ifNone)
			}
			for _, failed := range changed.Errors {
				fmt.Fprintln(a.stderr, printable.Line(core.AsTyped(a.host, "relay: "+failed.Error.Error()+". "+failed.Error.Hint)))
			}
		})
	})
}
