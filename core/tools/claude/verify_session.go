package claude

import (
	"context"
	"strings"

	"agentrelay.invalid/relay/core/verify"
	"agentrelay.invalid/relay/core/verify/model"
)

func (p *prover) play(ctx context.Context, trial *verify.Trial) error {
	claude := Offline{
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
func (p *prover) judge(result model.Result) verify.Verdict {
	refused := result.Failed
	if denials := p.denials.Load(); denials != nil {
		refused = (*denials)[result.ID]
	}
	switch {
	case refused && strings.Contains(result.Output, "has been denied"):
		return verify.Denied
	case refused:
		return verify.Asks
	}
	return verify.Failed
}
