package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/printable"
	"agentrelay.invalid/relay/screens"
)

// completionTimeout keeps a frozen relay from freezing the shell.
const completionTimeout = 2 * time.Second

func isAnyone(api.Agent) bool { return true }

func isSession(agent api.Agent) bool { return agent.Kind != api.Person }

// completeNames completes a command's first argument, or the last name in it if it is a list.
func (a *app) completeNames(offered func(api.Agent) bool, extra ...string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		earlier := typed[:strings.LastIndex(typed, ",")+1]
		lead := earlier
		if strings.HasPrefix(typed[len(earlier):], "@") {
			lead += "@"
		}
		choices := slices.Clone(extra)
		for _, agent := range queryForCompletion(cmd.Context(), a, (*client.Client).Agents) {
			if !offered(agent) || slices.Contains(strings.Split(earlier, ","), agent.Name) {
				continue
			}
			for _, name := range append([]string{agent.Name}, agent.Aliases...) {
				choices = append(choices, cobra.CompletionWithDesc(lead+name, screens.Whereabouts(a.host, agent)))
			}
		}
		mismatched := func(choice string) bool { return !strings.HasPrefix(choice, typed) }
		return slices.DeleteFunc(choices, mismatched), cobra.ShellCompDirectiveNoFileComp
	}
}

// completeHeld offers the ids of the held messages that have not been typed yet.
func (a *app) completeHeld(cmd *cobra.Command, args []string, _ string) (choices []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, held := range queryForCompletion(cmd.Context(), a, (*client.Client).Approvals).Held {
		if id := fmt.Sprint(held.ID); !slices.Contains(args, id) {
			choices = append(choices, cobra.CompletionWithDesc(id, printable.Line("@"+held.From+" to @"+held.To)))
		}
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) completePairs(cmd *cobra.Command, args []string, _ string) (choices []cobra.Completion, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	for _, pair := range queryForCompletion(cmd.Context(), a, (*client.Client).Approvals).Pairs {
		choices = append(choices, cobra.CompletionWithDesc(fmt.Sprint(pair.ID), printable.Line(fmt.Sprint(pair.From, " to ", pair.To))))
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}

// maxOffered is how many of the latest messages a completion looks at.
const maxOffered = 50

func isAnyMessage(api.LoggedMessage) bool { return true }

// isOpen is true of a message that some recipient has yet to read, or of a question that is unanswered.
func isOpen(m api.LoggedMessage) bool {
	return slices.ContainsFunc(m.To, func(name string) bool {
		state := m.ByRecipient[name]
		return slices.Contains([]api.State{api.Queued, api.Unread, api.Held, api.Kept, api.Ended}, state) || m.Ask && state == api.Read
	})
}

// wantsReply is true of a direct message that is not itself a reply or a notice.
func wantsReply(m api.LoggedMessage) bool {
	return m.Channel == "" && m.Purpose != api.PurposeNotice && (m.Ask || m.ReplyTo == 0)
}

// completeMessages offers the ids of the latest messages that have not been typed yet, newest first.
func (a *app) completeMessages(offered func(api.LoggedMessage) bool) cobra.CompletionFunc {
	latest := func(c *client.Client, ctx context.Context) (all []api.LoggedMessage, err error) {
		err = c.Log(ctx, client.LogQuery{Limit: maxOffered}, func(page api.LogPage) error {
			all = append(all, page.Messages...)
			return nil
		})
		return all, err
	}
	return func(cmd *cobra.Command, args []string, typed string) (choices []cobra.Completion, _ cobra.ShellCompDirective) {
		for _, m := range slices.Backward(queryForCompletion(cmd.Context(), a, latest)) {
			if id := fmt.Sprint(m.ID); offered(m) && strings.HasPrefix(id, typed) && !slices.Contains(args, id) {
				choices = append(choices, cobra.CompletionWithDesc(id, printable.Line(fmt.Sprintf("@%s to %s, %s", m.From, recipientsOf(m), m.State))))
			}
		}
		return choices, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

func recipientsOf(m api.LoggedMessage) string {
	if m.Channel != "" {
		return "#" + m.Channel
	}
	return "@" + strings.Join(m.To, " @")
}

func (a *app) completeSettings(cmd *cobra.Command, _ []string, _ string) (choices []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, setting := range queryForCompletion(cmd.Context(), a, (*client.Client).Settings) {
		choices = append(choices, setting.Key)
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) completeLinks(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return link.Names(host.FolderOf(a.host)), cobra.ShellCompDirectiveNoFileComp
}

// addLinkCompletions completes the argument of each command for other machines.
func (a *app) addLinkCompletions(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "link", "unlink":
			cmd.ValidArgsFunction = firstOnly(a.completeLinks)
		case "links":
			cmd.ValidArgsFunction = firstOnly(a.completeHeld)
		}
	}
}

// firstOnly limits a completion to a command's first argument.
func firstOnly(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return complete(cmd, args, typed)
	}
}

// queryForCompletion asks the relay for the choices of a shell completion. It returns the zero value
// on any failure, since a completion has nowhere to report one; the command itself will.
func queryForCompletion[T any](ctx context.Context, a *app, ask func(*client.Client, context.Context) (T, error)) (answer T) {
	ctx, cancel := context.WithTimeout(ctx, completionTimeout)
	defer cancel()
	if client, err := client.Connect(a.host, ""); err == nil {
		answer, _ = ask(client, ctx)
	}
	return answer
}
