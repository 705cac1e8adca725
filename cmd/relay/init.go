package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/tools"
)

func (a *app) initCommand() *cobra.Command {
	var (
		job       = core.Job{Operation: record.Setup}
		uninstall bool
	)
	cmd := a.withJobFlags(&cobra.Command{
		Use:   "init",
		Short: "Set up, repair or change the connection",
		Long: `Finds your coding agents, shows the exact rules and files that it will
write, and asks for consent. Choices are remembered: on a re-run, flags change only what they name.

` + toolList(),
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
				job.Operation = record.Uninstall
			}
			request.Options = chosenOptions(cmd)
			return a.runJob(cmd.Context(), job)
		},
	})
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&job.Request.Tools, "tools", nil, "connect these `TOOLS`, with commas between (default: those detected)")
	flags.StringArrayVar(&job.Request.ClaudeDirs, "claude-dir", nil, "connect the login in `DIR`, and decline others that are not connected yet; repeatable")
	flags.StringVar(&job.Request.Probe, "probe", "", "use the Agent Relay probe installed at `PATH`")
	flags.BoolVar(&job.Request.BuiltInProbe, "built-in-probe", false, "go back from --probe to the built-in one")
	flags.StringVar(&job.Request.Socket, "socket", "", "the relay's socket `PATH`")
	addOptionFlags(cmd)
	flags.BoolVar(&uninstall, "uninstall", false, "the same as relay uninstall")
	addAdopt(cmd, &job)
	addKeepMessages(cmd, &job)
	cmd.MarkFlagsMutuallyExclusive("probe", "built-in-probe")
	// An uninstall goes by the records, so a flag that seems to narrow it must not be ignored.
	cmd.MarkFlagsMutuallyExclusive("uninstall", "tools")
	cmd.MarkFlagsMutuallyExclusive("uninstall", "claude-dir")
	_ = cmd.RegisterFlagCompletionFunc("tools", cobra.FixedCompletions(tools.IDs(), cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.MarkFlagDirname("claude-dir")
	return cmd
}

func toolList() string { return "Tools: " + strings.Join(tools.IDs(), ", ") }

// addOptionFlags gives each tool's options a flag that turns it on and one that turns it off.
func addOptionFlags(cmd *cobra.Command) {
	for _, info := range tools.Infos() {
		for _, option := range info.Options {
			cmd.Flags().Bool("no-"+option.ID, false, option.OffUsage)
			cmd.Flags().Bool(option.ID, false, option.OnUsage)
			cmd.MarkFlagsMutuallyExclusive(option.ID, "no-"+option.ID)
		}
	}
}

func chosenOptions(cmd *cobra.Command) map[string]bool {
	chosen := map[string]bool{}
	for _, info := range tools.Infos() {
		for _, option := range info.Options {
			on, _ := cmd.Flags().GetBool(option.ID)
			off, _ := cmd.Flags().GetBool("no-" + option.ID)
			if on || off {
				chosen[option.ID] = on
			}
		}
	}
	return chosen
}
