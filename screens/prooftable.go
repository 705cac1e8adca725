package screens

import (
	"fmt"
	"slices"

	"agentrelay.invalid/relay/core"
)

func scoreOf(login core.LoginProof) (mark, score span) {
	var pending, skipped, wrong int
	for _, row := range login.Rows {
		switch {
		case row.Observed == core.VerdictPending:
			pending++
		case row.Observed == verdictSkipped:
			skipped++
		case !row.OK:
			wrong++
		}
	}
	total := len(login.Rows)
	switch {
	case login.NotTried:
		return markPending, span{faint, "not tried"}
	case wrong > 0:
		return markBad, span{bad, fmt.Sprintf("%d of %d failed", wrong, total)}
	case skipped > 0:
		return markCaution, span{plain, "could not be tried"}
	case pending > 0 || total == 0:
		return markPending, span{faint, fmt.Sprintf("%d of %d tried", total-pending, total)}
	case login.NeverAsks:
		return markCaution, span{plain, "never asks"}
	case hasLimits(login):
		return markCaution, span{plain, fmt.Sprintf("all %d passed, with limits", total)}
	}
	return markGood, span{faint, fmt.Sprintf("all %d passed", total)}
}

func hasFailedRows(login core.LoginProof) bool {
	mark, _ := scoreOf(login)
	return mark == markBad
}

func hasLimits(login core.LoginProof) bool { return len(login.Limits) > 0 }

// causes gives each reason once, since one often fails many rows.
func (a Author) causes(login core.LoginProof, indent int) (text Text) {
	var seen []string
	for _, row := range login.Rows {
		if row.Cause != "" && !slices.Contains(seen, row.Cause) {
			seen = append(seen, row.Cause)
			a.causeAndFix(&text, indent, markCaution, row.Cause, row.Fix)
		}
	}
	for _, limit := range login.Limits {
		a.causeAndFix(&text, indent, markCaution, limit.Cause, limit.Fix)
	}
	if login.Note != "" {
		text.say(indent, faint, login.Note)
	}
	return text
}

// verdictWords say in the past tense what a tool did. Any other verdict is shown as it is spelled.
var verdictWords = map[core.Verdict]string{core.VerdictRuns: "ran", core.VerdictAsks: "asked", core.VerdictPending: ""}

// expectations head the rows that expect each verdict.
var expectations = []struct {
	verdict core.Verdict
	heading string
}{
	{core.VerdictRuns, "Should run without asking"},
	{core.VerdictAsks, "Should ask you first"},
	{core.VerdictSandboxed, "Should stay in the sandbox, away from the relay"},
}

// proofTable groups a login's rows by what they should do, and says what each did.
func proofTable(login core.LoginProof) (text Text) {
	did := func(row core.ProofRow) string {
		if word, known := verdictWords[row.Observed]; known {
			return word
		}
		return string(row.Observed)
	}
	width := len("asked")
	for _, row := range login.Rows {
		width = max(width, len(did(row)))
	}
	for _, group := range expectations {
		rows := slices.DeleteFunc(slices.Clone(login.Rows), func(row core.ProofRow) bool { return row.Expected != group.verdict })
		if login.NeverAsks && group.verdict == core.VerdictRuns {
			group.heading = "With no prompt" // the rows that should ask are among them
		}
		if len(rows) > 0 {
			text.say(0, strong, group.heading)
		}
		for _, row := range rows {
			mark := markBad
			if row.OK {
				mark = markGood
			} else if row.Observed == core.VerdictPending {
				mark = markPending
			}
			text.labelled([]span{mark, {mark.role, " " + padded(did(row), width+1)}}, span{plain, row.Name})
		}
	}
	return text
}
