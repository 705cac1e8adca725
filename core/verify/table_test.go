package verify

import (
	"strings"
	"testing"
)

func TestAKnownFaultExplainsARowThatWasHeldBack(t *testing.T) {
	rows := table{trial: &Trial{}}
	rows.trial.Limits.Untried("", "A hook was not tried.")
	if cause, _ := rows.explain(1, Asks, "Input closed"); !strings.Contains(cause, "no reason") {
		t.Errorf("with no fault, the cause is %q", cause)
	}

	rows.trial.Limits.Fault("hooks-disabled", "", "disableAllHooks is on.", "Remove it.")
	cause, hint := rows.explain(1, Asks, "Input closed")
	if !strings.Contains(cause, "disableAllHooks") || !strings.Contains(cause, "Input closed") || hint != "Remove it." {
		t.Errorf("with a fault, the cause is %q and the hint %q", cause, hint)
	}
}
