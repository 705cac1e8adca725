package screens

import (
	"fmt"
	"slices"

	"agentrelay.invalid/relay/core/verify"
)

// scoreOf sums up a login's rows as a mark and a few words, such as "all 12 passed".
func scoreOf(login verify.Login) (mark, score span) {
	var pending, skipped, wrong int
	for _, row := range login.Rows {
		switch {
		case row.Observed == verify.Pending:
			pending++
		case row.Observed == verify.Skipped:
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

func hasFailedRows(login verify.Login) bool {
	mark, _ := scoreOf(login)
	return mark == markBad
}

func hasLimits(login verify.Login) bool { return len(login.Limits) > 0 }

// causes lists why a login's rows failed, and the limits of its proof. Each cause is given once, since
// one cause often fails many rows.
func (a Author) causes(login verify.Login, indent int) (text Text) {
	var seen []string
	for _, row := range login.Rows {
		if row.Cause != "" && !slices.Contains(seen, row.Cause) {
			seen = append(seen, row.Cause)
			a.causeAndHint(&text, indent, markCaution, row.Cause, row.Hint)
		}
	}
	for _, limit := range login.Limits {
		a.causeAndHint(&text, indent, markCaution, limit.Cause, limit.Hint)
	}
	if login.Note != "" {
		text.addLines(indent, faint, login.Note)
	}
	return text
}

// verdictWords say in the past tense what a tool did. Any other verdict is shown as it is spelled.
var verdictWords = map[verify.Verdict]string{verify.Runs: "ran", verify.Asks: "asked", verify.Pending: ""}

// expectations are the groups of a proof's table: the verdict that the rows should have, and the
// heading above them.
var expectations = []struct {
	verdict verify.Verdict
	heading string
}{
	{verify.Runs, "Should run without asking"},
	{verify.Asks, "Should ask you first"},
	{verify.Sandboxed, "Should stay in the sandbox, away from the relay"},
}

// proofTable groups a login's rows by what they should do, and says what each did.
func proofTable(login verify.Login) (text Text) {
	did := func(row verify.Row) string {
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
		rows := slices.DeleteFunc(slices.Clone(login.Rows), func(row verify.Row) bool { return row.Expected != group.verdict })
		if login.NeverAsks && group.verdict == verify.Runs {
			group.heading = "With no prompt" // the rows that should ask are among them
		}
		if len(rows) > 0 {
			text.addLines(0, strong, group.heading)
		}
		for _, row := range rows {
			mark := markBad
			if row.OK {
				mark = markGood
			} else if row.Observed == verify.Pending {
				mark = markPending
			}
			text.labelled([]span{mark, {mark.style, " " + padded(did(row), width+1)}}, span{plain, row.Name})
		}
	}
	return text
}
