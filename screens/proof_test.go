package screens

import (
	"strings"
	"testing"

	"agentrelay.invalid/relay/core"
)

func TestEachToolHasItsOwnResult(t *testing.T) {
	useTestTools(t)
	tried := func(title string, observed core.Verdict, cause string) core.LoginProof {
		row := core.ProofRow{Name: "read a message", Expected: core.VerdictRuns, Cause: cause}
		row.Observe(observed)
		return core.LoginProof{OK: row.OK, Tool: strings.ToLower(title), Title: title, Folder: testHome + "/." + title, Rows: []core.ProofRow{row}}
	}
	passed := tried("Alder", core.VerdictRuns, "")
	asked, denied := tried("Birch", core.VerdictAsks, "An ask rule matches."), tried("Cedar", "denied", "A deny rule matches.")
	free := tried("Elm", core.VerdictRuns, "")
	free.NeverAsks, free.Limits = true, []core.ProofLimit{{Cause: "It runs anything."}}
	missing := core.LoginProof{Tool: "Fir", Title: "Fir", NotTried: true, Rows: []core.ProofRow{{Observed: verdictSkipped, Cause: "there is no fir on PATH"}}}
	const notTried = "Not tried, with no program on PATH: Fir."

	for name, c := range map[string]struct {
		proof                 core.Proof
		proofTitle, doneTitle string
		lines                 []string
	}{
		"one has no program": {
			core.Proof{OK: true, Logins: []core.LoginProof{passed, missing}},
			"Proved", "relay is set up",
			[]string{"Connected and proved: Alder Code", notTried},
		},
		"one never asks": {
			core.Proof{OK: true, Logins: []core.LoginProof{passed, free}},
			"relay's commands run, but Elm never asks", "relay is set up",
			[]string{"Connected and proved: Alder Code", "Elm ~/.Elm never asks"},
		},
		"two fail": {
			core.Proof{Logins: []core.LoginProof{passed, asked, denied, missing}},
			"Not proved", "relay is set up, but 2 tools did not pass",
			[]string{"Connected and proved: Alder Code", "Birch ~/.Birch 1 of 1 failed", "An ask rule matches.", "Cedar ~/.Cedar 1 of 1 failed", "A deny rule matches.", notTried},
		},
		"none has a program": {
			core.Proof{Logins: []core.LoginProof{missing}}, "Not fully proved", "relay is set up, but not shown to work", []string{notTried},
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
