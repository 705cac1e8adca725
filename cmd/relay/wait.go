package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/sys/printable"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/screens"
)

func (a *app) waitCommand() *cobra.Command {
	s := &sendRun{app: a}
	cmd := a.withAsAndJSON(&cobra.Command{
		Use:   "wait ID...",
		Short: "Print the reply to a message that you sent",
		Long: `Print the reply to a message that you sent, as ` + "`relay send --wait`" + ` does, whether it has come
already or comes later. With several messages or recipients, it prints each reply as it comes.`,
		Example: withSessionNames(`  id=$(relay send {1} "run the tests" --ask --json | jq .id)
  relay wait "$id" --timeout 30m
  relay wait 12 14 --json`),
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completeMessages(wantsReply),
		RunE:              a.withClient(s.waitAgain),
	})
	cmd.Flags().DurationVar(&s.timeout, "timeout", defaultSendTimeout, "give up after this long")
	return cmd
}

// waitAgain looks up every id before it waits for any, so that a wrong one changes nothing.
func (s *sendRun) waitAgain(ctx context.Context, args []string) error {
	ids, err := parseMessageIDs(args)
	if err != nil {
		return err
	}
	defer failWritesToClosedPipes()()
	// The least timeout leaves time to fetch a reply that has already come.
	s.deadline = time.Now().Add(max(s.timeout, minSendTimeout))
	ctx, cancel := context.WithDeadline(ctx, s.deadline)
	defer cancel()
	var sent []api.Receipt
	for _, id := range ids {
		receipt, err := s.client.Sent(ctx, id)
		if err != nil {
			return explainTimeout(err)
		}
		sent = append(sent, receipt)
	}
	if len(sent) == 1 && len(sent[0].To) == 1 {
		return s.printReply(ctx, sent[0])
	}
	result := newBroadcastResult(sent...)
	if err := s.collectReplies(ctx, result, sent...); err != nil {
		return err
	}
	return s.finishBroadcast(ctx, result)
}

func parseMessageIDs(args []string) ([]uint64, error) {
	return parseNumbers(args, "a message", "`relay log` shows the numbers.")
}

// failWritesToClosedPipes makes such a write return an error, where it would kill the process without a word.
func failWritesToClosedPipes() (restore func()) {
	brokenPipes := make(chan os.Signal, 1)
	signal.Notify(brokenPipes, syscall.SIGPIPE)
	return func() { signal.Stop(brokenPipes) }
}

// printReply waits for the reply of a message's one recipient.
func (s *sendRun) printReply(ctx context.Context, receipt api.Receipt) error {
	return s.awaitReplies(ctx, []api.Receipt{receipt}, func(outcome client.WaitResult) error {
		if outcome.Err != nil {
			return outcome.Err
		}
		if err := s.printJSONOrText(map[string]any{"sent": receipt, "reply": outcome.Reply}, screens.ReplyText(outcome.Reply)); err != nil {
			return outputError(err)
		}
		s.markPrinted(ctx, outcome.Reply)
		return nil
	})
}

// collectReplies prints each reply as it comes, unless they are for one JSON document.
func (s *sendRun) collectReplies(ctx context.Context, result *broadcastResult, sent ...api.Receipt) error {
	result.Replies = []api.Message{}
	gap := ""
	return s.awaitReplies(ctx, sent, func(outcome client.WaitResult) error {
		switch {
		case outcome.Err != nil:
			s.noteFailure(result, outcome.To, outcome.Err)
		case s.asJSON:
			result.Replies = append(result.Replies, outcome.Reply)
		default:
			if _, err := io.WriteString(s.stdout, gap+screens.InboxText([]api.Message{outcome.Reply})); err != nil {
				return outputError(err)
			}
			s.markPrinted(ctx, outcome.Reply)
			gap = "\n"
		}
		return nil
	})
}

// awaitReplies calls take with each reply or failure as it comes. Updates go to standard error, so
// that standard output has only the replies.
func (s *sendRun) awaitReplies(ctx context.Context, sent []api.Receipt, take func(client.WaitResult) error) error {
	ctx, cancel := context.WithDeadline(ctx, s.deadline)
	defer cancel()
	for outcome := range s.client.WaitAll(ctx, sent, s.report) {
		if outcome.Err != nil && ctx.Err() != nil {
			s.leaveOpen(ctx, outcome.ID)
			outcome.Err = s.withWaitHint(outcome.Err, outcome.ID)
		}
		if err := take(outcome); err != nil {
			return err
		}
	}
	return nil
}

func (s *sendRun) report(news string) {
	if !s.quiet {
		fmt.Fprintln(s.stderr, printable.Line(core.AsTyped(s.host, news)))
	}
}

// leaveOpen keeps a question open once its wait has been cut short.
func (s *sendRun) leaveOpen(ctx context.Context, id uint64) {
	if slices.Contains(s.leftOpen, id) {
		return
	}
	s.leftOpen = append(s.leftOpen, id)
	if !s.draft.Waits { // `relay wait` leaves a message as it was
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), minSendTimeout)
	defer cancel()
	_ = s.client.KeepOpen(ctx, id) // `relay wait` finds the reply all the same
}

// withWaitHint adds to a failure the command that goes on waiting.
func (s *sendRun) withWaitHint(err error, ids ...uint64) error {
	command := "relay wait " + strings.Trim(fmt.Sprint(ids), "[]")
	if name, err := api.ParseName(s.as); err == nil { // a valid name needs no quoting
		command += " --as " + name
	}
	failure := *problem.From(err)
	if errors.Is(err, context.Canceled) {
		failure = problem.Error{Cause: context.Canceled}
	}
	failure.Hint = strings.TrimSpace(failure.Hint + " Run `" + command + "` to go on waiting.")
	return &failure
}

// markPrinted marks replies as read. It has a timeout of its own, because a reply may arrive just
// before --timeout runs out.
func (s *sendRun) markPrinted(ctx context.Context, replies ...api.Message) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), minSendTimeout)
	defer cancel()
	if err := s.client.MarkRead(ctx, replies...); err != nil {
		fmt.Fprintln(s.stderr, "The reply stays in your inbox:", printable.Line(err.Error()))
	}
}
