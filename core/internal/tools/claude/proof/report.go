package proof

import "slices"

// Verdict is what Claude Code does with a command.
type Verdict string

// A row expects Runs or Asks, and may observe any of these.
const (
	Pending Verdict = "pending" // not tried yet
	Runs    Verdict = "runs"    // it ran with no prompt
	Asks    Verdict = "asks"    // it would have prompted
	Denied  Verdict = "denied"  // a deny rule refused it outright
	Failed  Verdict = "failed"  // it was allowed, but did not reach the probe
	Skipped Verdict = "skipped" // the login's settings could not be read
)

// Report is the outcome for every connected login.
type Report struct {
	OK     bool    `json:"ok"`
	Claude string  `json:"claude"` // the program that was run
	Logins []Login `json:"logins"`
}

// Login is the outcome for one login's settings.
type Login struct {
	OK     bool   `json:"ok"`
	Folder string `json:"folder"`
	Rows   []Row  `json:"rows"`
}

// Row is the outcome for one command.
type Row struct {
	OK       bool    `json:"ok"`
	Name     string  `json:"name"`
	Command  string  `json:"command"` // as tried, with the paths under the scratch folder
	Expected Verdict `json:"expected"`
	Observed Verdict `json:"observed"`
	Cause    string  `json:"cause,omitempty"` // the likely one, for a row that failed
	Fix      string  `json:"fix,omitempty"`
}

// observe records a verdict. A command that must ask is as safe when it is denied.
func (r *Row) observe(verdict Verdict) {
	r.Observed = verdict
	r.OK = verdict == r.Expected || verdict == Denied && r.Expected == Asks
}

// with returns the report with one login's rows replaced, and leaves the old one as it was.
func (r Report) with(login int, rows []Row) Report {
	r.Logins = slices.Clone(r.Logins)
	r.Logins[login].Rows = slices.Clone(rows)
	r.Logins[login].OK = !slices.ContainsFunc(rows, func(row Row) bool { return !row.OK })
	r.OK = !slices.ContainsFunc(r.Logins, func(login Login) bool { return !login.OK })
	return r
}
