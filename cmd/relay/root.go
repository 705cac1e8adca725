package main

import (
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core/tools"
)

// version is set by the Makefile.
var version string

const setupGroup = "Setup:"

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "relay",
		Short: "Message your coding agents",
		Long: `relay sets up your coding agents so that a running session can be sent a message,
read it and reply without a permission prompt. Every other command still asks.

It shows each change before making it, and its uninstall leaves the home folder as it was found.`,
		Example: withSessionNames(`  # Set up, step by step
  relay init

  # See who can be messaged, and ask one of them
  relay agents
  relay send {1} "ping" --wait

  # Watch and join every conversation
  relay console`),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	addGroup(root, "Every day:", a.agentsCommand(), a.sendCommand(), a.waitCommand(), a.cancelCommand(), a.inboxCommand(), a.logCommand(), a.showCommand(), a.consoleCommand(),
		a.renameCommand(), a.pauseCommand(), a.resumeCommand(), a.cleanCommand())
	addGroup(root, "Held messages:", a.approveCommand(), a.declineCommand(), a.revokeCommand())
	addGroup(root, setupGroup, a.initCommand(), a.statusCommand(), a.verifyCommand(), a.configCommand(), a.disableCommand(), a.uninstallCommand())
	addGroup(root, "Other machines:", a.linkCommand(), a.linksCommand(), a.unlinkCommand())
	root.AddCommand(a.messageCommand(), a.farEndCommand())
	a.addLinkCompletions(root)
	addVersionFlag(root)
	return root
}

// addVersionFlag adds --version without cobra's SetVersionTemplate, which links text/template and so
// stops the linker from dropping unused methods. The flag is handled in the help function, because
// cobra calls that when no command is given.
func addVersionFlag(root *cobra.Command) {
	wanted := root.Flags().BoolP("version", "v", false, "version for relay")
	help := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		if *wanted {
			fmt.Fprintln(cmd.OutOrStdout(), "relay", buildVersion())
			return
		}
		help(cmd, args)
	})
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// withSessionNames puts likely names of sessions in the place of {1} and {2}.
func withSessionNames(example string) string {
	tools := tools.IDs()
	return strings.NewReplacer("{1}", tools[0]+"-api", "{2}", tools[min(1, len(tools)-1)]+"-web").Replace(example)
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
