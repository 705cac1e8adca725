package verify

import (
	"context"
	"strings"

	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/proof/model"
	"agentrelay.invalid/relay/core/internal/tools/claude/offline"
)

func (p *prover) play(ctx context.Context, trial *proof.Trial) error {
	claude := offline.Claude{
		Program: trial.Program, Home: trial.Home, WorkDir: trial.WorkDir, TempDir: trial.Root, ModelURL: trial.ModelURL,
		// Managed settings cannot be left out, and must not send the session to a real model.
		ExtraEnv: append(trial.Env(), "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST=1"),
	}
	// The copies are harmless by themselves. The flags are a second line of defence.
	flags := []string{"--strict-mcp-config"}
	if !p.hasReplyHook { // safe mode runs no hook
		flags = append(flags, "--safe-mode")
	}
	p.denials.Store(nil)
	denials, err := claude.Run(ctx, flags...)
	p.denials.Store(&denials)
	return err
}

// judge takes a command that failed to have asked, until Claude Code lists its prompts at the end.
func (p *prover) judge(result model.Result) proof.Verdict {
	refused := result.Failed
	if denials := p.denials.Load(); denials != nil {
		refused = (*denials)[result.ID]
	}
	switch {
	case refused && strings.Contains(result.Output, "has been denied"):
		return proof.Denied
	case refused:
		return proof.Asks
	}
	return proof.Failed
}
