//go:build e2e

package e2e

import (
	"agentrelay.invalid/relay/core/internal/tools/tooltest"
)

var qwenTrials = []askingTool{
	{
		id: "qwen", version: qwenVersion, prepare: askingQwen, hints: qwenHints,
		shells: []string{"bash"}, // it always runs bash
		// Our hook allows these at the prompt, which a headless session never reaches.
		cannotSend: []string{tooltest.HereDocumentCase, "a command after an escaped quote, as text", "a redirection in front, as text"},
	},
}
