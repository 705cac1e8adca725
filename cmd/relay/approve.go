package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/printable"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/screens"
)

// decideRun is one run of approve or decline.
type decideRun struct {
	*app
	verb, done string // "approve" and "approved"
	all        bool
	always     bool
	// decide acts on one message, and returns the result for scripts and for people.
	decide func(ctx context.Context, id uint64) (result any, text string, err error)
}

func (a *app) approveCommand() *cobra.Command {
	d := &decideRun{app: a, verb: "approve", done: "approved"}
	d.decide = func(ctx context.Context, id uint64) (any, string, error) {
		receipt, err := a.client.Approve(ctx, id, d.always)
		return receipt, screens.ApprovedText(a.host, receipt), err
	}
	cmd := d.command("Show the held messages, or hand some to their sessions",
		`A message is held if its recipient may do more without asking than its sender may, or if
a link lets it in only with your approval. With no ID, this shows all of each held message.`,
		"  relay approve\n  relay approve 12 14\n  relay approve 12 --always\n  relay approve --all")
	cmd.Flags().BoolVar(&d.always, "always", false, "also let that tool and folder prompt this one from now on")
	return cmd
}

func (a *app) declineCommand() *cobra.Command {
	d := &decideRun{app: a, verb: "decline", done: "declined"}
	d.decide = func(ctx context.Context, id uint64) (any, string, error) {
		held, err := a.client.Decline(ctx, id)
		return held, printable.Line(fmt.Sprintf("Declined message %d from @%s.", held.ID, held.From)) + "\n", err
	}
	return d.command("Keep held messages from their sessions for good",
		"A declined message stays in the log, and a sender who wants an answer is told.\nWith no ID, this shows all of each held message.",
		"  relay decline 12 14\n  relay decline --all")
}

func (d *decideRun) command(short, long, example string) *cobra.Command {
	cmd := d.withJSON(&cobra.Command{
		Use: d.verb + " [ID...]", Short: short, Long: short + ".\n\n" + long, Example: example,
		Args: cobra.ArbitraryArgs, ValidArgsFunction: d.completeHeld, RunE: d.withClient(d.run),
	})
	cmd.Flags().BoolVar(&d.all, "all", false, "show every held message, and then ask to "+d.verb+" them")
	cmd.Flags().BoolVarP(&d.yes, "yes", "y", false, "with --all, do not ask")
	return cmd
}

func (d *decideRun) run(ctx context.Context, args []string) error {
	ids, err := parseNumbers(args, "a message", "`relay approve` shows those that are held.")
	switch {
	case err != nil:
		return err
	case d.all && len(ids) > 0:
		return usageError("--all takes no ID", "Leave out either one.")
	case d.always && !d.all && len(ids) == 0:
		return usageError("--always needs the ID of a held message", "`relay approve` shows those that are held.")
	case len(ids) == 1:
		result, text, err := d.decide(ctx, ids[0])
		if err != nil {
			return err
		}
		return d.printJSONOrText(result, text)
	case len(ids) > 1:
		return d.decideEach(ctx, ids)
	}
	held, err := d.heldInFull(ctx)
	if err != nil {
		return err
	}
	if !d.all {
		return d.printJSONOrText(map[string]any{"held": held}, screens.QueueText(d.host, held))
	}
	return d.decideShown(ctx, held)
}

// heldInFull returns every held message with all of its text. The relay's list has only the start of
// each.
func (d *decideRun) heldInFull(ctx context.Context) ([]api.HeldMessage, error) {
	list, err := d.client.Approvals(ctx)
	if err != nil {
		return nil, err
	}
	whole := []api.HeldMessage{}
	for _, start := range list.Held {
		held, err := d.client.Held(ctx, start.ID)
		if err == nil {
			whole = append(whole, held)
		} else if !isNoLongerHeld(err) {
			return nil, err
		}
	}
	return whole, nil
}

func isNoLongerHeld(err error) bool { return problem.From(err).Code == "not_found" }

// decideShown acts only on the messages that it has shown, and not on any that come meanwhile.
func (d *decideRun) decideShown(ctx context.Context, held []api.HeldMessage) error {
	if !d.asJSON {
		fmt.Fprint(d.stdout, screens.QueueText(d.host, held))
	}
	if len(held) > 0 && !d.yes {
		if d.asJSON || !d.onTerminal() {
			return usageError("there is no terminal to ask in, so nothing was "+d.done, "Add --yes, or name the messages.")
		}
		if !d.terminal(true).Confirm(ctx, fmt.Sprintf("\n%s all %d?", strings.ToUpper(d.verb[:1])+d.verb[1:], len(held))) {
			return context.Canceled
		}
	}
	var ids []uint64
	for _, message := range held {
		ids = append(ids, message.ID)
	}
	return d.decideEach(ctx, ids)
}

// decideEach goes on past a message that fails, and then fails the command.
func (d *decideRun) decideEach(ctx context.Context, ids []uint64) error {
	before, err := d.client.Approvals(ctx)
	if err != nil {
		return err
	}
	results, failures := []any{}, []map[string]any{}
	for _, id := range ids {
		result, text, err := d.decide(ctx, id)
		wasHeld := slices.ContainsFunc(before.Held, func(held api.HeldMessage) bool { return held.ID == id })
		switch {
		case err == nil:
			results = append(results, result)
			if !d.asJSON {
				fmt.Fprint(d.stdout, text)
			}
		case ctx.Err() != nil:
			return ctx.Err()
		case d.always && wasHeld && isNoLongerHeld(err): // --always on an earlier message of the same pair has released it
		default:
			failures = append(failures, map[string]any{"id": id, "error": d.asProblem(err)})
			d.printError(d.asProblem(err))
		}
	}
	ok := len(failures) == 0
	return d.printResult(map[string]any{"ok": ok, d.done: results, "errors": failures}, ok, func() {})
}

// parseNumbers returns each number that was typed, once.
func parseNumbers(args []string, ofWhat, hint string) (numbers []uint64, _ error) {
	for _, typed := range args {
		number, err := strconv.ParseUint(typed, 10, 63)
		if err != nil {
			return nil, usageError(fmt.Sprintf("%.80q is not the number of %s", typed, ofWhat), hint)
		}
		if !slices.Contains(numbers, number) {
			numbers = append(numbers, number)
		}
	}
	return numbers, nil
}
