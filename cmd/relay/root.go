package main

import (
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by the Makefile.
var version string

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "relay",
		Short: "Message your coding agents",
		Long: `relay connects your coding agents to Agent Relay, so that a running session can be
sent a message, read it and reply without a permission prompt. Every other command still asks.

It shows each change before making it, and its uninstall leaves the home folder as it was found.`,
		Example: `  relay init                                 set up, step by step
  relay agents                               see who can be messaged
  relay message dm send claude-api "ping"    message a session
  relay uninstall                            put everything back`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetVersionTemplate("relay {{.Version}}\n")
	root.AddCommand(
		a.initCommand(),
		a.uninstallCommand(),
		a.disableCommand(),
		a.statusCommand(),
		a.verifyCommand(),
		a.agentsCommand(),
		a.messageCommand(),
	)
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
