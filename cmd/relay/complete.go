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
