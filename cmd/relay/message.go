package main

import (
	"context"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core/messaging"
	"agentrelay.invalid/relay/screens"
)

func (a *app) messageCommand() *cobra.Command {
	m := &messenger{app: a}
	cmd := commandGroup("message", "Check your inbox, and post in channels",
		commandGroup("dm", "Direct messages", m.directCommand()),
		commandGroup("inbox", "Messages sent to you", m.checkCommand()),
		m.postCommand(),
		m.listCommand(),
	)
	cmd.Example = withSessionNames(`  relay message dm send {1} "ping" --wait
  relay message inbox check`)
	m.addIdentityFlags(cmd)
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

func (m *messenger) directCommand() *cobra.Command {
	s := &sending{messenger: m, input: inputMode{never: true}}
	cmd := &cobra.Command{
		Use:   "send NAME TEXT",
		Short: "Message a session or a person",
		Long:  "Message a session or a person. `relay agents` lists the names. A TEXT of - reads standard input.",
		Example: withSessionNames(`  relay message dm send {1} "ping" --wait
  relay message dm send {1} "Why does this fail?" --file build.log
  git diff | relay message dm send {2} -`),
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: m.completeNames(isAnyone),
		RunE: func(cmd *cobra.Command, args []string) error {
			return s.run(cmd.Context(), args[0], args[1], s.toOne)
		},
	}
	s.addDirectFlags(cmd)
	return cmd
}

func (m *messenger) postCommand() *cobra.Command {
	s := &sending{messenger: m, input: inputMode{never: true}}
	cmd := &cobra.Command{
		Use:   "post CHANNEL TEXT",
		Short: "Post in a channel, for those you @mention",
		Example: withSessionNames(`  relay message post general "@{1} is the build green?"
  relay message post general "Thanks." --thread 12`),
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			return s.run(cmd.Context(), args[0], args[1], s.post)
		},
	}
	s.addFlags(cmd)
	cmd.Flags().Uint64Var(&s.draft.Thread, "thread", 0, "reply in the thread of the post with this `ID`")
	return cmd
}

func (m *messenger) checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "check",
		Short:   "Print your unread messages, and mark them read",
		Example: `  relay message inbox check --as alice --json`,
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return m.checkInbox(cmd.Context()) },
	}
}

// checkInbox marks messages only once all are printed, as half a document is of no use to its reader.
func (m *messenger) checkInbox(ctx context.Context) error {
	client, err := messaging.Connect(m.host, m.as)
	if err != nil {
		return err
	}
	var printed []messaging.Message
	list := newListing(m, screens.InboxText)
	err = client.InboxPages(ctx, func(page []messaging.Message) error {
		for _, message := range page {
			printed = append(printed, messaging.Message{ID: message.ID})
		}
		return list.add(page)
	})
	if err := list.finish(err, nil); err != nil {
		return err
	}
	if err := client.MarkRead(ctx, printed...); err != nil {
		return afterJSONError{err}
	}
	return nil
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
			list := newListing(m, screens.ThreadsText)
			return list.finish(list.add(posts), nil)
		},
	}
	cmd.Flags().UintVar(&limit, "limit", 50, "print at most `N` posts")
	return cmd
}
