package codex

import (
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify"
	"agentrelay.invalid/relay/core/verify/model"
)

// newVerifier returns what `relay verify` needs to try the connected logins.
func newVerifier(env tool.Env, folders []string) verify.Verifier {
	return verify.Verifier{
		MinVersion: "0.177.3", Folders: folders,
		Installed: env.Recorded.Speller(), Withheld: verify.Sandboxed, Model: model.StartResponses,
		Cases: VerifyCases, Prepare: prepare, Refusals: refusals,
		FallbackHint: "Look through Codex's rules files, and ask whether an administrator restricts it.",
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
			trial.StartBlocker = found
		}
		if found.Code != codeRulesComputed { // the trial has Codex itself evaluate those rules
			trial.Limits = append(trial.Limits, found)
		}
	}
	return nil
}

var refusals = verify.Refusals{Wordings: []verify.Wording{
	verify.Saying(verify.Asks, "Rejected(", "approval"),
	verify.Saying(verify.Denied, "Rejected("),
	verify.Saying(verify.Sandboxed, "sandbox"),   // the probe's word for a refused socket
	{Means: verify.Sandboxed, Prefix: "bwrap: "}, // the command went to a sandbox that cannot start on this machine
}}
