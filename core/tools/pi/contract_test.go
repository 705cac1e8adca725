package pi_test

import (
	"testing"

	"agentrelay.invalid/relay/core/tools/pi"
	"agentrelay.invalid/relay/core/tools/tooltest"
)

func TestContract(t *testing.T) {
	tooltest.Contract(t, tooltest.Subject{
		ID:      pi.ID,
		Prepare: func(h *tooltest.Home) { h.Write(".pi/agent/settings.json", "{}\n") },
	})
}
