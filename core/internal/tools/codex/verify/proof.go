// Package verify has the real Codex try the probe's commands, in a scratch home, and sees which of
// them reach a stand-in for the relay.
package verify

import (
	"strings"

	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/proof/model"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools/codex/diagnose"
)

// Prover returns the proof for a setup.
func Prover(env tool.Env, folders []string) proof.Prover {
	return proof.Prover{
		Version: "0.177.3", Folders: folders,
		Installed: env.Recorded.Speller(), Held: proof.Sandboxed, Model: model.StartResponses,
		Cases: diagnose.Cases, Prepare: prepare, Judge: judge,
		LookAt: "Look through Codex's rules files, and ask whether an administrator restricts it.",
	}
}

func prepare(trial *proof.Trial) error {
	setup := diagnose.Setup{Host: trial.Host, Speller: trial.Installed, Folder: trial.Folder}
	if err := copySetup(trial, setup.OwnLayers()); err != nil {
		return err
	}
	trial.Args = []string{"exec", "--skip-git-repo-check", "go"} // with no daemon, and nobody to answer a prompt
	trial.Sandboxed = setup.HasSandbox()
	findings, reasons := setup.Examine()
	trial.Reasons = reasons
	for _, found := range findings {
		if found.Code == diagnose.CodeRulesInvalid {
			trial.Fatal = found
		}
		if found.Code != diagnose.CodeRulesComputed { // Codex itself settles that doubt
			trial.Limits = append(trial.Limits, found)
		}
	}
	return nil
}

func judge(result model.Result) proof.Verdict {
	switch output := result.Output; {
	case strings.Contains(output, "Rejected(") && strings.Contains(output, "approval"):
		return proof.Asks
	case strings.Contains(output, "Rejected("):
		return proof.Denied
	case strings.Contains(output, "sandbox"): // the probe's word for a refused socket
		return proof.Sandboxed
	case strings.HasPrefix(output, "bwrap: "): // it went to a sandbox that cannot start on this machine
		return proof.Sandboxed
	}
	return proof.Failed
}
