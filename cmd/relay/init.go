package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/tui"
)

func (a *app) initCommand() *cobra.Command {
	var (
		v                           view
		job                         = tui.Job{Operation: core.Setup}
		uninstall, direct, noDirect bool
	)
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Set up, repair or change the connection",
		Long: `Finds your Claude Code logins and OpenCode, shows the exact rules and files that it will
write, and asks for consent. Choices are remembered: on a re-run, flags change only what they name.`,
		Example: `  relay init
  relay init --dry-run
  relay init --yes --tools claude --claude-dir ~/.claude-work
  relay init --yes --probe /opt/agent-relay/bin/agent-relay-probe`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			flags, request := cmd.Flags(), &job.Request
			switch {
			case job.KeepMessages && !uninstall:
				return usageError("--keep-messages goes with --uninstall", "See `relay uninstall --help`.")
			case flags.Changed("tools") && len(request.Tools) == 0, slices.Contains(request.ClaudeDirs, ""),
				flags.Changed("probe") && request.Probe == "", flags.Changed("socket") && request.Socket == "":
				return usageError("a flag was given an empty value", "Give it a value, or leave it out.")
			case uninstall:
				job.Operation = core.Uninstall
			case direct || noDirect:
				request.DirectDelivery = &direct
			}
			return a.runJob(cmd.Context(), job, v)
		},
	}
	v.addFlags(cmd)
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&job.Request.Tools, "tools", nil, "connect these `TOOLS`: "+strings.Join(core.Tools(), ",")+" (default: those detected)")
	flags.StringArrayVar(&job.Request.ClaudeDirs, "claude-dir", nil, "connect only the login in `DIR`; repeatable")
	flags.StringVar(&job.Request.Probe, "probe", "", "use the Agent Relay probe installed at `PATH`")
	flags.BoolVar(&job.Request.BuiltInProbe, "built-in-probe", false, "go back from --probe to the built-in one")
	flags.StringVar(&job.Request.Socket, "socket", "", "the relay's socket `PATH`")
	flags.BoolVar(&noDirect, "no-direct-delivery", false, "let sessions that skip prompts hold each message for approval")
	flags.BoolVar(&direct, "direct-delivery", false, "turn direct delivery on again")
	flags.BoolVar(&uninstall, "uninstall", false, "the same as relay uninstall")
	addKeepMessages(cmd, &job)
	cmd.MarkFlagsMutuallyExclusive("probe", "built-in-probe")
	cmd.MarkFlagsMutuallyExclusive("direct-delivery", "no-direct-delivery")
	// An uninstall goes by the records, so a flag that seems to narrow it must not be ignored.
	cmd.MarkFlagsMutuallyExclusive("uninstall", "tools")
	cmd.MarkFlagsMutuallyExclusive("uninstall", "claude-dir")
	_ = cmd.RegisterFlagCompletionFunc("tools", cobra.FixedCompletions(core.Tools(), cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.MarkFlagDirname("claude-dir")
	return cmd
}
