package proof

import (
	"slices"

	"agentrelay.invalid/relay/core/internal/printable"
	"agentrelay.invalid/relay/core/internal/problem"
)

// Skip marks a row as not tried, with the reason.
func (r *Row) Skip(why error) {
	failure := problem.From(why)
	r.Observe(Skipped)
	r.Cause = printable.Line(failure.Error())
	r.Fix = failure.Hint
}

// Unproved returns the logins of a tool whose proof failed, with each row that was not tried
// skipped. If there is no such row, one under the tool's own name carries the failure.
func Unproved(logins []Login, tool Login, failure error) []Login {
	reported := false
	logins = slices.Clone(logins)
	for at, login := range logins {
		rows := slices.Clone(login.Rows)
		for i := range rows {
			if rows[i].Observed == Pending {
				rows[i].Skip(failure)
				reported = true
			}
		}
		logins[at].Rows = rows
	}
	if reported {
		return logins
	}
	row := Row{Name: "run " + tool.Title, Expected: Runs}
	row.Skip(failure)
	tool.Rows = []Row{row}
	return append(slices.Clip(logins), tool)
}
