package main

import (
	"strings"

	"github.com/spf13/cobra"

	"agentrelay.invalid/relay/core"
)

// The screens respell the commands that they show. These do it for JSON and for the help.

func (a *app) respell(sentences ...*string) {
	for _, sentence := range sentences {
		*sentence = core.AsTyped(a.host, *sentence)
	}
}

func (a *app) respellReports(reports []core.Report) {
	for i := range reports {
		report := &reports[i]
		a.respell(&report.Summary)
		for j := range report.Notes {
			a.respell(&report.Notes[j])
		}
		for j := range report.Findings {
			a.respell(&report.Findings[j].Cause, &report.Findings[j].Fix)
		}
		if report.Error != nil {
			a.respell(&report.Error.Hint)
		}
	}
}

func (a *app) respellProof(proof core.Proof) {
	for _, login := range proof.Logins {
		for i := range login.Rows {
			a.respell(&login.Rows[i].Cause, &login.Rows[i].Fix)
		}
	}
}

// respellHelp makes the examples in every command's help work as typed.
func (a *app) respellHelp(root *cobra.Command) {
	show := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		program := strings.Trim(core.AsTyped(a.host, "`relay `"), "`")
		cmd.Example = strings.NewReplacer("  relay ", "  "+program, "| relay ", "| "+program).Replace(cmd.Example)
		a.respell(&cmd.Long)
		show(cmd, args)
	})
}
