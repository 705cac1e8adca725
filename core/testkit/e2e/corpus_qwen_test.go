//go:build e2e

package e2e

import "agentrelay.invalid/relay/core/tools/tooltest"

var qwenTrials = []askingTool{
	{
		id: "qwen", version: qwenVersion, prepare: askingQwen, hints: qwenHints,
		shells:      []string{"bash"},                    // it always runs bash
		cannotSend:  []string{tooltest.HereDocumentCase}, // the plain commands take none
		turnHookOff: func(o *office) { o.write("../api/.qwen/settings.json", `{"disableAllHooks": true}`) },
	},
}
