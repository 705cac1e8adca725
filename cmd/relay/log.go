package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/screens"
)

const defaultLogLimit = 200

func (a *app) logCommand() *cobra.Command {
	var (
		query           client.LogQuery
		since, until    string
		follow, threads bool
	)
	cmd := a.withAsAndJSON(&cobra.Command{
		Use:   "log [NAME [NAME] | '#CHANNEL']",
		Short: "Print what was said, between sessions too",
		Long: `Print the messages, oldest first, and how far each has come. Nothing is marked as read.
With two names, it prints only what those two sent each other.
Inside a session, it prints only what that session sent or received, or a channel's --threads.
After an uninstall, it prints the messages that were kept.`,
		Example: withSessionNames(`  relay log
  relay log {1} --follow
  relay log writer reviewer --grep 'rate limit'
  relay log '#general' --since yesterday --until today
  relay log '#general' --threads
  relay log --limit 0 --json`),
		Args:              cobra.MaximumNArgs(2),
		ValidArgsFunction: a.completeNames(isAnyone),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if len(args) > 0 {
				query.With = args[0]
				query.Other = strings.Join(args[1:], "")
			}
			if threads && (len(args) != 1 || !strings.HasPrefix(query.With, "#")) {
				return usageError("--threads is for a channel", "Name one, as in `relay log '#general' --threads`.")
			}
			now := time.Now()
			if cmd.Flags().Changed("since") {
				if query.Since, err = parseWhen("--since", since, now); err != nil {
					return err
				}
				if !cmd.Flags().Changed("limit") {
					query.Limit = 0
				}
			}
			if cmd.Flags().Changed("until") {
				if query.Until, err = parseWhen("--until", until, now); err != nil {
					return err
				}
				if !query.Until.After(query.Since) {
					return usageError("--until is not later than --since", "A day stands for its start, so all of yesterday is `--since yesterday --until today`.")
				}
			}
			if follow { // nothing can follow what an uninstall has kept
				return a.withClient(func(ctx context.Context, _ []string) error { return a.printLog(ctx, a.client, query, true) })(cmd, args)
			}
			return a.withHistory(func(past history) error {
				if threads {
					return a.printThreads(cmd.Context(), past, query.With, cmp.Or(query.Limit, math.MaxUint))
				}
				return a.printLog(cmd.Context(), past, query, false)
			})
		},
	})
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing messages as they are sent; with --json, one to a line")
	cmd.Flags().StringVar(&since, "since", "", "print everything since `WHEN`: 90m, 2d, 14:30, yesterday or 2026-01-31")
	cmd.Flags().StringVar(&until, "until", "", "print only what was sent before `WHEN`; with --follow, stop then")
	cmd.Flags().StringVar(&query.Grep, "grep", "", "print only the messages that hold this `TEXT`, in any case")
	cmd.Flags().UintVar(&query.Limit, "limit", defaultLogLimit, "print the latest `N` messages, or all with 0")
	cmd.Flags().BoolVar(&threads, "threads", false, "print a channel's posts with each thread together")
	for _, flag := range []string{"follow", "since", "until", "grep"} {
		cmd.MarkFlagsMutuallyExclusive("threads", flag)
	}
	return cmd
}

func (a *app) printThreads(ctx context.Context, past history, channel string, limit uint) error {
	posts, err := past.Posts(ctx, channel, limit)
	if err != nil {
		return err
	}
	list := newListing(a, screens.ThreadsText)
	return list.finish(list.add(posts), nil)
}

func (a *app) printLog(ctx context.Context, past history, query client.LogQuery, follow bool) error {
	list := newListing(a, screens.NewTheme(a.stdout).LogText)
	show := list.add
	if follow && a.asJSON {
		show = a.printJSONLines
	}
	var cursor uint64
	earlier := false
	err := past.Log(ctx, query, func(page api.LogPage) error {
		cursor = page.Cursor
		earlier = earlier || page.Earlier
		return show(page.Messages)
	})
	if err == nil && earlier && !a.asJSON {
		fmt.Fprintf(a.stderr, "\nThose are the latest %d. --limit 0 prints the earlier ones too.\n", query.Limit)
	}
	if err != nil || !follow {
		return list.finish(err, map[string]any{"earlier": earlier})
	}

	if !query.Until.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, query.Until)
		defer cancel()
	}
	err = a.client.Watch(ctx, client.WatchQuery{With: query.With, Other: query.Other, Grep: query.Grep, After: cursor}, func(event api.Event) error { return show(event.Messages) })
	if ctx.Err() != nil {
		return nil // Ctrl-C or --until is how --follow normally ends
	}
	if a.asJSON {
		_ = printJSONLine(a.stdout, map[string]any{"ok": false, "error": a.asProblem(err)}, "") // the exit status still tells
	}
	return afterJSONError{err}
}

func (a *app) printJSONLines(entries []api.LoggedMessage) error {
	for _, entry := range entries {
		if err := printJSONLine(a.stdout, entry, ""); err != nil {
			return err
		}
	}
	return nil
}

// parseWhen parses the value of --since, --until or --before: an age such as 90m, a day, which means its start,
// or a time of day, which means its latest occurrence.
func parseWhen(flag, given string, now time.Time) (time.Time, error) {
	text := given
	for daysAgo, word := range []string{"today", "yesterday"} {
		if rest, found := strings.CutPrefix(strings.ToLower(given), word); found {
			text = now.AddDate(0, 0, -daysAgo).Format(time.DateOnly) + rest
		}
	}
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return now.Add(-age), nil
	}
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		if days, err := strconv.ParseUint(number, 10, 16); err == nil {
			return now.AddDate(0, 0, -int(days)), nil
		}
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if moment, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return moment, nil
		}
	}
	if moment, err := time.ParseInLocation("2006-01-02 15:04", now.Format(time.DateOnly)+" "+text, now.Location()); err == nil {
		if moment.After(now) {
			moment = moment.AddDate(0, 0, -1)
		}
		return moment, nil
	}
	return time.Time{}, usageError(fmt.Sprintf("%s cannot be %.40q", flag, given), "Give an age such as 90m or 2d, a time such as 14:30, or a day such as yesterday or 2026-01-31.")
}
