package codex

import (
	"strings"

	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify"
	"agentrelay.invalid/relay/core/verify/model"
)

// This file has the real Codex try the probe's commands, in a scratch home, and sees which of
// them reach a stand-in for the relay.

// newProver returns the proof for a setup.
func newProver(env tool.Env, folders []string) verify.Prover {
	return verify.Prover{
		Version: "0.177.3", Folders: folders,
		Installed: env.Recorded.Speller(), Held: verify.Sandboxed, Model: model.StartResponses,
		Cases: VerifyCases, Prepare: prepare, Judge: judge,
		LookAt: "Look through Codex's rules files, and ask whether an administrator restricts it.",
	}
}

func prepare(trial *verify.Trial) error {
	setup := checker{Host: trial.Host, Speller: trial.Installed, Folder: trial.Folder}
	if err := copySetup(trial, setup.ownLayers()); err != nil {
		return err
	}
	trial.Args = []string{"exec", "--skip-git-repo-check", "go"} // with no daemon, and nobody to answer a prompt
	trial.Sandboxed = setup.hasSandbox()
	findings, reasons := setup.examine()
	trial.Reasons = reasons
	for _, found := range findings {
		if found.Code == codeRulesInvalid {
			trial.Fatal = found
		}
		if found.Code != codeRulesComputed { // Codex itself settles that doubt
			trial.Limits = append(trial.Limits, found)
		}
	}
	return nil
}

func judge(result model.Result) verify.Verdict {
	switch output := result.Output; {
	case strings.Contains(output, "Rejected(") && strings.Contains(output, "approval"):
		return verify.Asks
	case strings.Contains(output, "Rejected("):
		return verify.Denied
	case strings.Contains(output, "sandbox"): // the probe's word for a refused socket
		return verify.Sandboxed
	case strings.HasPrefix(output, "bwrap: "): // it went to a sandbox that cannot start on this machine
		return verify.Sandboxed
	}
	return verify.Failed
}
