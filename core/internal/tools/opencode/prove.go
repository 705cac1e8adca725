package opencode

import (
	"context"

	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools/opencode/verify"
)

var _ tool.Prover = Tool{}

// Prove implements tool.Prover.
func (t Tool) Prove(ctx context.Context, env tool.Env, run proof.Run, progress func([]proof.Login)) ([]proof.Login, error) {
	folder := t.Detect(env, tool.Request{Tools: []string{ID}}).Targets[0].Path
	prover := verify.Prover(env, t.Info(), verify.Family{Name: "opencode", Agent: "build", Release: "OpenCode 1.19.5 or later"})
	return prover.Prove(ctx, env.Host, []string{folder}, run, progress)
}
