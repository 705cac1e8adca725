// Package verify has the real Codex try the probe's commands, in a scratch home, and sees which of
// them reach a stand-in for the relay.
package verify

import (
	"context"
	"strings"

	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/proof/model"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools/codex/diagnose"
	"agentrelay.invalid/relay/core/internal/tools/codex/offline"
)

// Prover returns the proof for a setup.
func Prover(env tool.Env, info tool.Info) proof.Prover {
	installed := env.Recorded.Speller()
	return proof.Prover{
		ID: info.ID, Title: info.Title, Command: info.Program, Release: "Codex 0.177.3 or later",
		Installed: installed, Cases: diagnose.Cases, Held: proof.Sandboxed, Model: startModel,
		LookAt: "Look through Codex's rules files, and ask whether an administrator restricts it.",
		Open: func(folder string) (proof.Session, error) {
			setup := diagnose.Setup{Host: env.Host, Speller: installed, Folder: folder}
			session := proof.Session{Judge: judge, Reasons: setup.Explain()}
			session.Play = func(ctx context.Context, scratch proof.Scratch) error { return play(ctx, scratch, setup) }
			limits := setup.Untried()
			for _, found := range setup.Findings() {
				if found.Code == diagnose.CodeRulesInvalid {
					session.Fatal = found
				}
				if found.Code != diagnose.CodeRulesComputed { // Codex itself settles that doubt
					limits = append(limits, found)
				}
			}
			session.Limits = func() []finding.Finding { return limits }
			return session, nil
		},
	}
}

func startModel(script model.Script) (*model.Server, error) {
	started, err := offline.StartModel(script)
	if err != nil {
		return nil, err
	}
	return started.Server, nil
}

// play runs Codex with no daemon, and with nobody to answer a prompt.
func play(ctx context.Context, scratch proof.Scratch, setup diagnose.Setup) error {
	if err := copySetup(scratch, setup); err != nil {
		return err
	}
	_, err := scratch.Run(ctx, nil, "exec", "--skip-git-repo-check", "go")
	return err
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
