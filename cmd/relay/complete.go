package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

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
		for _, agent := range a.agentsForCompletion(cmd.Context()) {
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

// agentsForCompletion has nowhere to report a failure; the command itself will.
func (a *app) agentsForCompletion(ctx context.Context) []messaging.Agent {
	ctx, cancel := context.WithTimeout(ctx, completionTimeout)
	defer cancel()
	client, err := messaging.Connect(a.host, "")
	if err != nil {
		return nil
	}
	agents, _ := client.Agents(ctx)
	return agents
}
