package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/messaging"
	"agentrelay.invalid/relay/screens"
)

// messenger holds the flags that every `relay message` command takes.
type messenger struct {
	*app
	as     string
	asJSON bool
}

func (a *app) messageCommand() *cobra.Command {
	m := &messenger{app: a}
	cmd := commandGroup("message", "Send and read messages",
		commandGroup("dm", "Direct messages", m.sendCommand()),
		commandGroup("inbox", "Messages sent to you", m.checkCommand()),
		m.postCommand(),
		m.listCommand(),
	)
	cmd.Example = `  relay message dm send claude-api "ping" --wait
  relay message inbox check`
	cmd.PersistentFlags().StringVar(&m.as, "as", "", "go by this `NAME` (default: your user name)")
	cmd.PersistentFlags().BoolVar(&m.asJSON, "json", false, "print one JSON document")
	return cmd
}

// commandGroup treats a missing or unknown subcommand as wrong usage, where cobra would succeed.
func commandGroup(name, short string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return usageError("`"+cmd.CommandPath()+"` needs a command", "See `"+cmd.CommandPath()+" --help`.")
		},
	}
	group.AddCommand(commands...)
	return group
}

func (m *messenger) sendCommand() *cobra.Command {
	var (
		draft   messaging.Draft
		wait    bool
		timeout time.Duration
	)
	cmd := &cobra.Command{
		Use:   "send NAME TEXT",
		Short: "Message a session or a person",
		Long:  "Message a session or a person. `relay agents` lists the names. A TEXT of - reads standard input.",
		Example: `  relay message dm send claude-api "ping" --wait
  relay message dm send claude-api "Why does this fail?" --file build.log
  git diff | relay message dm send opencode-web -`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			draft.To = args[0]
			client, receipt, err := m.send(cmd.Context(), draft, args[1])
			switch {
			case err != nil:
				return err
			case wait:
				return m.awaitReply(cmd.Context(), client, receipt, timeout)
			}
			return m.printReceipt(receipt, "Sent to @"+receipt.To[0])
		},
	}
	addFileFlag(cmd, &draft)
	cmd.Flags().BoolVar(&wait, "wait", false, "wait for the reply and print it")
	cmd.Flags().DurationVar(&timeout, "timeout", 10*time.Minute, "give up waiting after this long")
	return cmd
}

func (m *messenger) postCommand() *cobra.Command {
	var draft messaging.Draft
	cmd := &cobra.Command{
		Use:   "post CHANNEL TEXT",
		Short: "Post in a channel, for those you @mention",
		Example: `  relay message post general "@claude-api is the build green?"
  relay message post general "Thanks." --thread 12`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			draft.Channel = args[0]
			_, receipt, err := m.send(cmd.Context(), draft, args[1])
			if err != nil {
				return err
			}
			done := "Posted"
			for _, name := range receipt.To {
				done += " @" + name
			}
			return m.printReceipt(receipt, done)
		},
	}
	addFileFlag(cmd, &draft)
	cmd.Flags().Uint64Var(&draft.Thread, "thread", 0, "reply in the thread of the post with this `ID`")
	return cmd
}

func addFileFlag(cmd *cobra.Command, draft *messaging.Draft) {
	cmd.Flags().StringArrayVar(&draft.Files, "file", nil, "attach a copy of the file at `PATH` (repeatable)")
}

func (m *messenger) checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "check",
		Short:   "Print your unread messages, and mark them read",
		Example: `  relay message inbox check --as alice --json`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			client, err := messaging.Connect(m.host, m.as)
			if err != nil {
				return err
			}
			unread, err := client.Inbox(cmd.Context())
			if err != nil {
				return err
			}
			// Only what could be printed is marked.
			if err := m.printMessages(unread, screens.InboxText(unread)); err != nil {
				return err
			}
			return client.MarkRead(cmd.Context(), unread...)
		},
	}
}

func (m *messenger) listCommand() *cobra.Command {
	var limit uint
	cmd := &cobra.Command{
		Use:     "list CHANNEL",
		Short:   "Print a channel's latest posts, by thread",
		Example: `  relay message list general`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			client, err := messaging.Connect(m.host, m.as)
			if err != nil {
				return err
			}
			posts, err := client.Posts(cmd.Context(), args[0], limit)
			if err != nil {
				return err
			}
			return m.printMessages(posts, screens.ThreadsText(posts))
		},
	}
	cmd.Flags().UintVar(&limit, "limit", 50, "print at most `N` posts")
	return cmd
}

func (m *messenger) send(ctx context.Context, draft messaging.Draft, text string) (*messaging.Client, messaging.Receipt, error) {
	client, err := messaging.Connect(m.host, m.as)
	if err != nil {
		return nil, messaging.Receipt{}, err
	}
	if draft.Text = text; text == "-" {
		if draft.Text, err = m.readInput(ctx); err != nil {
			return nil, messaging.Receipt{}, err
		}
	}
	receipt, err := client.Send(ctx, draft)
	return client, receipt, err
}

// readInput gives way to Ctrl-C, and reads one byte too many so that the relay refuses a long text.
func (m *messenger) readInput(ctx context.Context) (string, error) {
	var text []byte
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = io.ReadAll(io.LimitReader(m.stdin, messaging.MaxText+1))
		done <- err
	}()
	select {
	case err := <-done:
		return string(text), err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// awaitReply keeps its news on standard error, so that standard output is the reply alone.
func (m *messenger) awaitReply(ctx context.Context, client *messaging.Client, sent messaging.Receipt, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	reply, err := client.Wait(ctx, sent, func(news string) { fmt.Fprintln(m.stderr, core.Printable(news)) })
	if err != nil {
		return err
	}
	return m.report(m.asJSON, map[string]any{"sent": sent, "reply": reply}, true, func() { fmt.Fprint(m.stdout, screens.ReplyText(reply)) })
}

func (m *messenger) printReceipt(receipt messaging.Receipt, done string) error {
	return m.report(m.asJSON, receipt, true, func() {
		fmt.Fprintf(m.stdout, "%s (message %d).\n", core.Printable(done), receipt.ID)
		for _, notice := range receipt.Notices {
			fmt.Fprintln(m.stdout, core.Printable(notice))
		}
	})
}

func (m *messenger) printMessages(messages []messaging.Message, text string) error {
	if m.asJSON {
		return m.printJSON(map[string]any{"messages": messages})
	}
	_, err := io.WriteString(m.stdout, text)
	return err
}
