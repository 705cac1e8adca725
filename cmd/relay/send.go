package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/screens"
)

const (
	defaultSendTimeout = 10 * time.Minute

	// minSendTimeout lets a very short --timeout limit the wait without losing the message.
	minSendTimeout = 2 * time.Second
)

// sendRun is one run of a command that sends, or that waits for replies.
type sendRun struct {
	*app
	draft   client.Draft
	timeout time.Duration

	alwaysStdin, noStdin bool
	quiet                bool

	deadline time.Time // for replies
	leftOpen []uint64  // the questions whose wait was cut short
}

func (a *app) sendCommand() *cobra.Command {
	s := &sendRun{app: a}
	cmd := a.withAsAndJSON(&cobra.Command{
		Use:   "send NAME [TEXT]",
		Short: "Message sessions or people",
		Long: `Message a session or a person. ` + "`relay agents`" + ` lists the names.

NAME may be a comma-separated list, a '#channel', or one of:
  .          the session of the worktree that you are in
  @repo      every session of this repository
  @all       every running session
  @all@LINK  every running session on a linked machine
Piped input is read to its end and appended to TEXT. With no TEXT, or a TEXT of -, it is the
whole message. Give -n where a pipe is not meant for relay, as in a loop or a hook.`,
		Example: withSessionNames(`  relay send {1} "ping" --wait
  git diff | relay send {1} "review this"
  relay send {1},{2} "main has moved: please rebase"
  relay send '#general' "@{1} is the build green?"
  relay send @all "what are you working on?" --wait`),
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: a.completeNames(isAnyone, api.Everyone),
		RunE: func(cmd *cobra.Command, args []string) error {
			to := args[0]
			text, err := s.textArgument(cmd, args[1:])
			switch {
			case err != nil:
				return err
			case strings.HasPrefix(to, "#"):
				s.draft.Thread = s.draft.ReplyTo
				return s.run(cmd.Context(), to, text, s.post)
			case api.IsGroup(to):
				return s.run(cmd.Context(), to, text, s.sendToSeveral)
			}
			return s.run(cmd.Context(), to, text, s.sendToOne)
		},
	})
	s.addFlags(cmd)
	cmd.Flags().BoolVar(&s.alwaysStdin, "stdin", false, "append standard input, even a terminal or the rest of a file")
	cmd.Flags().BoolVarP(&s.noStdin, "no-stdin", "n", false, "leave standard input alone")
	cmd.Flags().BoolVar(&s.draft.Ask, "ask", false, "want an answer, and a notice in your inbox if none is coming")
	cmd.Flags().BoolVar(&s.draft.Progress, "progress", false, "report on a question without answering it")
	cmd.Flags().BoolVar(&s.draft.FYI, "fyi", false, "wake nobody: a session gets the message with its next turn")
	for _, wantsMore := range []string{"ask", "wait", "progress"} {
		cmd.MarkFlagsMutuallyExclusive("fyi", wantsMore)
	}
	cmd.Flags().BoolVarP(&s.quiet, "quiet", "q", false, "print only errors, and with --wait the reply")
	cmd.MarkFlagsMutuallyExclusive("stdin", "no-stdin")
	cmd.MarkFlagsMutuallyExclusive("ask", "progress")
	return cmd
}

// textArgument returns the TEXT that follows NAME, or "-" if standard input is the whole message.
func (s *sendRun) textArgument(cmd *cobra.Command, rest []string) (string, error) {
	switch {
	case len(rest) > 0 && rest[0] == "-" && s.noStdin:
		return "", usageError("a TEXT of - is standard input, which -n leaves alone", exampleHint(cmd))
	case len(rest) > 0:
		return rest[0], nil
	case len(s.draft.Files) > 0:
		return "", nil
	case s.noStdin || isTerminal(s.stdin) && !s.alwaysStdin:
		return "", usageError("there is no TEXT, and no input to send", exampleHint(cmd))
	}
	return "-", nil
}

func (s *sendRun) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&s.draft.Files, "file", nil, "attach a copy of the file at `PATH` (repeatable)")
	cmd.Flags().DurationVar(&s.timeout, "timeout", defaultSendTimeout, "give up after this long")
	cmd.Flags().BoolVar(&s.draft.Waits, "wait", false, "wait for the reply and print it")
	cmd.Flags().BoolVar(&s.draft.Later, "later", false, "if the session has ended, keep the message until it is resumed")
	cmd.Flags().Uint64Var(&s.draft.ReplyTo, "reply-to", 0, "answer the message with this `ID`, or post in its thread")
	_ = cmd.RegisterFlagCompletionFunc("reply-to", s.completeMessages(isAnyMessage))
}

// run does everything under one timeout: reading the input, sending, and waiting.
func (s *sendRun) run(ctx context.Context, to, text string, deliver func(ctx context.Context, to string) error) (err error) {
	if (s.draft.Waits || s.draft.Ask || s.draft.Progress) && strings.HasPrefix(to, "#") {
		return usageError("--wait is for direct messages, as are --ask and --progress", "Watch the channel with `relay log --follow '#channel'`.")
	}
	defer failWritesToClosedPipes()()
	s.deadline = time.Now().Add(s.timeout)
	if s.client, err = client.Connect(s.host, s.as); err != nil {
		return err
	}
	if s.draft.Text, err = s.composeText(ctx, text); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, max(time.Until(s.deadline), minSendTimeout))
	defer cancel()
	return deliver(ctx, to)
}

func (s *sendRun) send(ctx context.Context) (api.Receipt, error) {
	receipt, err := s.client.Send(ctx, s.draft)
	return receipt, explainTimeout(err)
}

func explainTimeout(err error) error {
	if !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	hint := problem.From(err).Hint + " Before you send again, `relay log` shows whether the message was stored."
	return &problem.Error{Code: "timeout", Cause: errors.New("the relay did not answer in time"), Hint: strings.TrimSpace(hint)}
}

// printReceipt prints the receipt on standard output. How each hand-over went goes to standard error,
// as the updates of --wait do.
func (s *sendRun) printReceipt(receipt api.Receipt, text string) error {
	if s.quiet && !s.asJSON {
		return nil
	}
	err := s.printJSONOrText(receipt, text)
	if !s.asJSON {
		fmt.Fprint(s.stderr, screens.HandOverText(receipt))
	}
	return err
}

func (s *sendRun) post(ctx context.Context, channel string) error {
	s.draft.Channel = channel
	receipt, err := s.send(ctx)
	if err != nil {
		return err
	}
	return s.printReceipt(receipt, screens.PostedText(s.host, receipt))
}

func (s *sendRun) sendToOne(ctx context.Context, name string) error {
	s.draft.To = name
	receipt, err := s.send(ctx)
	if err != nil {
		return err
	}
	if !s.draft.Waits {
		return s.printReceipt(receipt, screens.SentText(s.host, receipt))
	}
	return s.printReply(ctx, receipt)
}
