package main

import (
	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/tools"
	"agentrelay.invalid/relay/core/verify"
)

func (a *app) verifyCommand() *cobra.Command {
	options := verify.Options{Programs: map[string]string{}}
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Prove with your own coding tools which commands run and which ask",
		Long: `Runs each tool in a scratch home, against a scripted model, with a harmless copy of each
login's settings. It costs no tokens, needs no account and changes nothing. It exits 0 only if
every command ran or asked as it should. A tool with no program on PATH is not tried, and
fails nothing unless no tool could be tried.`,
		Example: "  relay verify\n  relay verify --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			proof, err := a.terminal(a.asJSON || !a.onTerminal()).Verify(cmd.Context(), options)
			if err != nil {
				return err
			}
			for _, login := range proof.Logins {
				for i, row := range login.Rows {
					login.Rows[i].Hint = core.AsTyped(a.host, row.Hint)
				}
				for i, limit := range login.Limits {
					login.Limits[i].Hint = core.AsTyped(a.host, limit.Hint)
				}
			}
			return a.printResult(proof, proof.OK, func() { a.print(a.author().Proof(proof, nil)) })
		},
	}
	for _, info := range tools.Infos() {
		if info.Verifiable {
			cmd.Flags().Func(info.ID, "the "+info.Title+" at `PATH` (default: "+info.Program+" on PATH)", func(path string) error {
				options.Programs[info.ID] = path
				return nil
			})
		}
	}
	cmd.Flags().DurationVar(&options.Timeout, "timeout", 0, "the time limit for each login (default 5m)")
	return a.withJSON(cmd)
}
