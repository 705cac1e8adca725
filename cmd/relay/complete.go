package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/messaging"
	"agentrelay.invalid/relay/screens"
)

// completionTimeout keeps a frozen relay from freezing the shell.
const completionTimeout = 2 * time.Second

func isAnyone(messaging.Agent) bool { return true }

func isSession(agent messaging.Agent) bool { return agent.Kind != messaging.Person }

// completeNames completes a command's first argument, or the last name in it if it is a list.
func (a *app) completeNames(offered func(messaging.Agent) bool, extra ...string) cobra.CompletionFunc {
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
		for _, agent := range forCompletion(cmd.Context(), a, (*messaging.Client).Agents) {
			if !offered(agent) || slices.Contains(strings.Split(earlier, ","), agent.Name) {
				continue
			}
			for _, name := range append([]string{agent.Name}, agent.Aliases.List()...) {
				choices = append(choices, cobra.CompletionWithDesc(lead+name, screens.Whereabouts(a.host, agent)))
			}
		}
		mismatched := func(choice string) bool { return !strings.HasPrefix(choice, typed) }
		return slices.DeleteFunc(choices, mismatched), cobra.ShellCompDirectiveNoFileComp
	}
}

// completeHeld offers the ids of the held messages that have not been typed yet.
func (a *app) completeHeld(cmd *cobra.Command, args []string, _ string) (choices []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, held := range forCompletion(cmd.Context(), a, (*messaging.Client).Approvals).Held {
		if id := fmt.Sprint(held.ID); !slices.Contains(args, id) {
			choices = append(choices, cobra.CompletionWithDesc(id, core.Printable("@"+held.From+" to @"+held.To)))
		}
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) completePairs(cmd *cobra.Command, args []string, _ string) (choices []cobra.Completion, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	for _, pair := range forCompletion(cmd.Context(), a, (*messaging.Client).Approvals).Pairs {
		choices = append(choices, cobra.CompletionWithDesc(fmt.Sprint(pair.ID), core.Printable(fmt.Sprint(pair.From, " to ", pair.To))))
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}

// forCompletion has nowhere to report a failure; the command itself will.
func forCompletion[T any](ctx context.Context, a *app, ask func(*messaging.Client, context.Context) (T, error)) (answer T) {
	ctx, cancel := context.WithTimeout(ctx, completionTimeout)
	defer cancel()
	if client, err := messaging.Connect(a.host, ""); err == nil {
		answer, _ = ask(client, ctx)
	}
	return answer
}
