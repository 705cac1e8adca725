//go:build e2e

package e2e

import (
	"agentrelay.invalid/relay/core/tools/codex"
	"agentrelay.invalid/relay/core/tools/tooltest"
	"agentrelay.invalid/relay/core/verify/model"
)

var codexTrials = []askingTool{
	{
		id: "codex", version: codexVersion, prepare: sandboxedCodex,
		shells:     []string{"bash"}, // it takes the account's shell, whatever SHELL says
		hints:      codex.Respell,
		cannotSend: []string{tooltest.HereDocumentCase},
	},
}

func sandboxedCodex(o *office, _, _ string, script model.Script) func() {
	home := o.newCodexHome(script)
	return func() { must(o.t, home.codex.Run(o.t.Context())) }
}
