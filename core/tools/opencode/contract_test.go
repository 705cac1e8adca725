package opencode_test

import (
	"testing"

	"agentrelay.invalid/relay/core/tools/opencode"
	"agentrelay.invalid/relay/core/tools/tooltest"
)

func TestContract(t *testing.T) {
	tooltest.Contract(t, tooltest.Subject{
		ID:       opencode.ID,
		Prepare:  func(h *tooltest.Home) { h.Write(".config/opencode/opencode.json", "{}\n") },
		Leftover: ".config/opencode/plugins/agent-relay.js.off",
	})
}
