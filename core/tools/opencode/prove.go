package opencode

import (
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify"
)

var _ verify.Tool = Tool{}

// Prover implements verify.Tool.
func (t Tool) Prover(env tool.Env) verify.Prover {
	family := Family{Names: names, Version: "1.19.5"}
	return family.Prover(env, t.Detect(env, tool.Request{Tools: []string{ID}}).Paths()[:1])
}
