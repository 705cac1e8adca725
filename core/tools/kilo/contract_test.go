package kilo_test

import (
	"testing"

	"agentrelay.invalid/relay/core/tools/kilo"
	"agentrelay.invalid/relay/core/tools/tooltest"
)

func TestContract(t *testing.T) {
	tooltest.Contract(t, tooltest.Subject{
		ID:      kilo.ID,
		Prepare: func(h *tooltest.Home) { h.Write(".config/kilo/kilo.json", "{}\n") },
	})
}
