package screens

import (
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/verify"
)

func TestEachToolHasItsOwnResult(t *testing.T) {
	useTestTools(t)
	tried := func(title string, observed verify.Verdict, cause string) verify.Login {
		row := verify.Row{Name: "read a message", Expected: verify.Runs, Cause: cause}
		row.Observe(observed)
		return verify.Login{OK: row.OK, Tool: strings.ToLower(title), Title: title, Folder: testHome + "/." + title, Rows: []verify.Row{row}}
	}
	passed := tried("Alder", verify.Runs, "")
	asked, denied := tried("Birch", verify.Asks, "An ask rule matches."), tried("Cedar", "denied", "A deny rule matches.")
	free := tried("Elm", verify.Runs, "")
	free.NeverAsks, free.Limits = true, []verify.Limit{{Cause: "It runs anything."}}
	missing := verify.Login{Tool: "Fir", Title: "Fir", NotTried: true, Rows: []verify.Row{{Observed: verify.Skipped, Cause: "there is no fir on PATH"}}}
	const notTried = "Not tried, with no program on PATH: Fir."

	for name, c := range map[string]struct {
		proof                 verify.Proof
		proofTitle, doneTitle string
		lines                 []string
	}{
		"one has no program": {
			verify.Proof{OK: true, Logins: []verify.Login{passed, missing}},
			"Proved", "relay is set up",
			[]string{"Connected and proved: Alder Code", notTried},
		},
		"one never asks": {
			verify.Proof{OK: true, Logins: []verify.Login{passed, free}},
			"relay's commands run, but Elm never asks", "relay is set up",
			[]string{"Connected and proved: Alder Code", "Elm ~/.Elm never asks"},
		},
		"two fail": {
			verify.Proof{Logins: []verify.Login{passed, asked, denied, missing}},
			"Not proved", "relay is set up, but 2 tools did not pass",
			[]string{"Connected and proved: Alder Code", "Birch ~/.Birch 1 of 1 failed", "An ask rule matches.", "Cedar ~/.Cedar 1 of 1 failed", "A deny rule matches.", notTried},
		},
		"none has a program": {
			verify.Proof{Logins: []verify.Login{missing}}, "Not fully proved", "relay is set up, but not shown to work", []string{notTried},
		},
	} {
		if title := author.Proof(c.proof, nil).Title; !strings.HasPrefix(title, c.proofTitle) {
			t.Errorf("%s: the proof's title is %q", name, title)
		}
		plan, _ := testPlan(testTargets(), testGrant(5))
		done := author.Done(plan, c.proof, nil)
		view := open(done, 80, 24).View()
		if done.Title != c.doneTitle {
			t.Errorf("%s: the last title is %q", name, done.Title)
		}
		for _, line := range c.lines {
			if !strings.Contains(squeeze(view), squeeze(line)) {
				t.Errorf("%s: %q is not in:\n%s", name, line, view)
			}
		}
	}
}
