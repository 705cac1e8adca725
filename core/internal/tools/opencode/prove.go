package opencode

import (
	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools/opencode/verify"
)

var _ proof.Tool = Tool{}

// Prover implements proof.Tool.
func (t Tool) Prover(env tool.Env) proof.Prover {
	family := verify.Family{Names: names, Version: "1.19.5"}
	return family.Prover(env, t.Detect(env, tool.Request{Tools: []string{ID}}).Paths()[:1])
}
