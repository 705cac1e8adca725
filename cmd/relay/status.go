package main

import (
	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/tools/tool"
)

func (a *app) statusCommand() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use:   "status",
		Short: "Say what is installed, and what needs attention",
		Long: `Reads the files themselves, and reports what has drifted and which settings defeat the setup,
each with a hint. It changes nothing, and exits 1 when something needs attention.`,
		Example: "  relay status\n  relay status --json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			survey, err := core.Detect(a.host, tool.Request{})
			if err != nil {
				return err
			}
			status, err := survey.Status()
			if err != nil {
				return err
			}
			if a.asJSON {
				a.respellHints(status.Reports)
			}
			return a.printResult(status, status.Healthy, func() { a.print(a.author().Status(status)) })
		},
	})
}
