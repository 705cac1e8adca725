package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core"
)

// noteUnfinishedUpgrade tells the person when a package manager has replaced this program, and the sessions
// still run the copy that setup made. Setup's own commands deal with that themselves.
func (a *app) noteUnfinishedUpgrade(cmd *cobra.Command) {
	quiet, _ := cmd.Flags().GetBool("quiet") // most commands lack the flag
	if cmd.GroupID != "" && cmd.GroupID != setupGroup && !quiet && core.ProbeIsAnotherBuild(a.host) {
		fmt.Fprintln(a.stderr, core.AsTyped(a.host, "relay has changed since setup. Run `relay init` to finish the upgrade."))
	}
}
