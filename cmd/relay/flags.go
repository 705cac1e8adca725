package main

import "github.com/spf13/cobra"

// sharedFlags are the flags that several commands have. A process runs one command, so one set serves them all.
type sharedFlags struct {
	as                 string
	asJSON             bool
	yes, dryRun, plain bool
}

func (f *sharedFlags) withJSON(cmd *cobra.Command) *cobra.Command {
	cmd.PersistentFlags().BoolVar(&f.asJSON, "json", false, "print one JSON document")
	return cmd
}

func (f *sharedFlags) withAs(cmd *cobra.Command) *cobra.Command {
	cmd.PersistentFlags().StringVar(&f.as, "as", "", "go by this `NAME` (default: your user name)")
	_ = cmd.RegisterFlagCompletionFunc("as", cobra.NoFileCompletions)
	return cmd
}

func (f *sharedFlags) withAsAndJSON(cmd *cobra.Command) *cobra.Command {
	return f.withJSON(f.withAs(cmd))
}

// withJobFlags adds the flags that say how a plan is shown, and whether it is asked about.
func (f *sharedFlags) withJobFlags(cmd *cobra.Command) *cobra.Command {
	flags := cmd.Flags()
	flags.BoolVarP(&f.yes, "yes", "y", false, "ask nothing, and print what changed")
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the full preview, and write nothing")
	flags.BoolVar(&f.asJSON, "json", false, "print one JSON document (with --yes or --dry-run)")
	flags.BoolVar(&f.plain, "plain", false, "ask line by line, for screen readers")
	return cmd
}
