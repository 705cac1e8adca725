package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/screens"
)

func (a *app) cleanCommand() *cobra.Command {
	var before string
	cmd := a.withJobFlags(&cobra.Command{
		Use:   "clean [ID...]",
		Short: "Delete messages and their attachments for good",
		Long: `Delete messages and their attachments for good, after a preview. Their bytes are then in none of
relay's files. A session that has read one still has it in its own conversation.
With IDs, it deletes those whatever their state. --before spares what is unread, unsent, held
or unanswered.`,
		Example:           "  relay clean 12 14\n  relay clean --before 30d --dry-run\n  relay clean --before 2026-01-31 --yes",
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: a.completeMessages(isAnyMessage),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var query client.CleanQuery
			switch byDate := cmd.Flags().Changed("before"); {
			case byDate == (len(args) > 0):
				err = usageError("give either the IDs of messages, or --before", exampleHint(cmd))
			case byDate:
				query.Before, err = parseWhen("--before", before, time.Now())
			default:
				query.IDs, err = parseMessageIDs(args)
			}
			if err != nil {
				return err
			}
			return a.clean(cmd.Context(), query)
		},
	})
	cmd.Flags().StringVar(&before, "before", "", "delete what was sent before `WHEN`: 90m, 30d, yesterday or 2026-01-31")
	return cmd
}

func (a *app) clean(ctx context.Context, query client.CleanQuery) (err error) {
	if err := a.checkCanAsk(); err != nil {
		return err
	}
	if a.client, err = client.Connect(a.host, ""); err != nil {
		return err
	}
	plan, err := a.client.PlanClean(ctx, query)
	if err != nil {
		return err
	}
	preview := screens.NewTheme(a.stdout).CleanPreview(a.host, plan)
	if a.dryRun {
		return a.printClean(plan, preview+"\nThis was a dry run: nothing was deleted.\n")
	}
	asks := !a.yes && plan.Messages > 0
	if asks {
		fmt.Fprint(a.stdout, preview)
		if !a.terminal(true).Confirm(ctx, "\nThis cannot be undone. Delete?") {
			return context.Canceled
		}
	}
	cleaned, err := a.client.Clean(ctx, query, plan)
	if err != nil {
		return err
	}
	done := api.CleanPlan{Cleaned: cleaned, SetAside: plan.SetAside}
	done.Spared += plan.Spared
	return a.printClean(done, screens.CleanedText(a.host, done))
}

func (a *app) printClean(plan api.CleanPlan, text string) error {
	plan.Picked = nil // it is for the relay alone
	return a.printJSONOrText(struct {
		OK     bool `json:"ok"`
		DryRun bool `json:"dryRun"`
		api.CleanPlan
	}{true, a.dryRun, plan}, text)
}
