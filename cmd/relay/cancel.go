package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/screens"
)

func (a *app) cancelCommand() *cobra.Command {
	return a.withAsAndJSON(&cobra.Command{
		Use:   "cancel ID...",
		Short: "Withdraw messages that have not been read, and close questions",
		Long: `Withdraw messages that have not been read, and close questions.

If a message has been read already, or another machine has not confirmed that it has not, this
says so and exits 1. The question is closed all the same. Inside a session, only that session's
own messages can be cancelled.`,
		Example:           "  relay cancel 12\n  relay cancel 12 14 --json",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completeMessages(isOpen),
		RunE:              a.withClient(a.cancel),
	})
}

// cancel goes on past a message that fails, and then fails the command.
func (a *app) cancel(ctx context.Context, args []string) error {
	ids, err := parseMessageIDs(args)
	if err != nil {
		return err
	}
	results, failures := []api.Cancellation{}, []map[string]any{}
	ok := true
	for _, id := range ids {
		result, err := a.client.Cancel(ctx, id)
		ok = ok && err == nil && result.InTime()
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			failures = append(failures, map[string]any{"id": id, "error": a.asProblem(err)})
			a.printError(a.asProblem(err))
		case a.asJSON:
			results = append(results, result)
		default:
			fmt.Fprintln(a.stdout, core.AsTyped(a.host, screens.CancelText(result)))
		}
	}
	return a.printResult(map[string]any{"ok": ok, "messages": results, "errors": failures}, ok, func() {})
}
