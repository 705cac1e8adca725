package screens

import (
	"strings"
	"testing"

	"agentrelay.invalid/relay/core"
)

func TestConsentCountsWhatChangesShows(t *testing.T) {
	plan, files := testPlan(testTargets(), testGrant(5))
	changes := open(author.changes(plan, files, false), 80, 40).View()
	if strings.Count(changes, " edit  ") != 3 || strings.Count(changes, " create  ") != 4 || !strings.Contains(changes, "bookkeeping (4)") {
		t.Errorf("Changes shows:\n%s", changes)
	}
	for want, planned := range map[string][]core.Change{
		": 3 edited, 4 created and relay's own bookkeeping (4).": plan.Changes,
		": relay's own bookkeeping (1).":                         {{Action: core.RemoveFolder, Tool: "alder"}},
	} {
		if consent := open(author.Consent(&core.Plan{Changes: planned}), 120, 24).View(); !strings.Contains(consent, want) {
			t.Errorf("want %q in:\n%s", want, consent)
		}
	}
}
