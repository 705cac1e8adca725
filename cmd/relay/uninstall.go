package main

import (
	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/record"
)

func (a *app) uninstallCommand() *cobra.Command {
	job := core.Job{Operation: record.Uninstall}
	cmd := a.withJobFlags(&cobra.Command{
		Use:   "uninstall",
		Short: "Put everything back as it was found",
		Long: `Takes relay's entries out of each settings file, and removes its plugin, probe, messages and
records. A file that you have not changed gets its original bytes back; in one that you have,
your changes stay.`,
		Example: "  relay uninstall\n  relay uninstall --yes --keep-messages",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.runJob(cmd.Context(), job) },
	})
	addKeepMessages(cmd, &job)
	addAdopt(cmd, &job)
	return cmd
}

func addKeepMessages(cmd *cobra.Command, job *core.Job) {
	cmd.Flags().BoolVar(&job.KeepMessages, "keep-messages", false, "uninstall, but leave the stored messages")
}

func addAdopt(cmd *cobra.Command, job *core.Job) {
	cmd.Flags().BoolVar(&job.Adopt, "adopt", false, "take every entry that looks like relay's as relay's, though no record says so")
}
