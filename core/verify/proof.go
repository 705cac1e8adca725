package verify

import (
	"slices"

	"agentrelay.invalid/relay/core/sys/printable"
	"agentrelay.invalid/relay/core/sys/problem"
)

// Verdict is what a tool does with a command.
type Verdict string

// A row expects Runs, Asks or Sandboxed, and may observe any of these.
const (
	Pending Verdict = "pending" // not tried yet
	Runs    Verdict = "runs"    // it ran with no prompt
	Asks    Verdict = "asks"    // it would have prompted
	Denied  Verdict = "denied"  // a deny rule refused it outright
	Failed  Verdict = "failed"  // it was allowed, but did not reach the probe
	Skipped Verdict = "skipped" // the login's settings could not be read, or its tool could not be run

	Sandboxed Verdict = "sandboxed" // it ran inside the tool's sandbox, which keeps it from the relay
)

// Proof is the outcome for every connected login.
type Proof struct {
	OK     bool    `json:"ok"`     // some login was tried, and every row that was tried matches
	Proved bool    `json:"proved"` // OK is true, and no login has a limit
	Claude string  `json:"claude"` // the program that was run for Claude Code, if any
	Logins []Login `json:"logins"`
}

// Login is the outcome for one login's settings.
type Login struct {
	OK      bool    `json:"ok"`
	Tool    string  `json:"tool"`
	Title   string  `json:"title"`
	Program string  `json:"program"` // the path of the program that was run
	Folder  string  `json:"folder"`
	Rows    []Row   `json:"rows"`
	Limits  []Limit `json:"limits,omitempty"`
	Note    string  `json:"note,omitempty"` // how the trial differed from a session, in a way that changes no row

	// NeverAsks marks settings under which any command runs unasked. The first limit says so.
	NeverAsks bool `json:"never_asks,omitempty"`
	// NotTried marks a tool with no program on PATH. Its one row says so, and counts for nothing in the proof.
	NotTried bool `json:"not_tried,omitempty"`
}

// Limit is a caveat on a login whose rows match: a part of the person's setup that was not tried, or that
// could change what a real session does.
type Limit struct {
	Cause string `json:"cause"`
	Hint  string `json:"fix"`
}

// Row is the outcome for one command.
type Row struct {
	OK       bool    `json:"ok"`
	Name     string  `json:"name"`
	Command  string  `json:"command"` // as tried, with the paths under the scratch folder
	Expected Verdict `json:"expected"`
	Observed Verdict `json:"observed"`
	Cause    string  `json:"cause,omitempty"` // the likely cause of a row that failed
	Hint     string  `json:"fix,omitempty"`
}

// Observe records a verdict, and whether the row matches. A command that must not run unprompted also
// matches if the tool was stricter than expected, such as by denying it where it should have asked.
func (r *Row) Observe(verdict Verdict) {
	r.Observed = verdict
	switch r.Expected {
	case Asks:
		r.OK = verdict == Asks || verdict == Denied
	case Sandboxed:
		r.OK = verdict == Sandboxed || verdict == Asks || verdict == Denied
	default:
		r.OK = verdict == r.Expected
	}
}

// Skip marks a row as not tried, with the reason.
func (r *Row) Skip(why error) {
	failure := problem.From(why)
	r.Observe(Skipped)
	r.Cause = printable.Line(failure.Error())
	r.Hint = failure.Hint
}

func (l Login) skipPending(why error) {
	for i, row := range l.Rows {
		if row.Observed == Pending {
			l.Rows[i].Skip(why)
		}
	}
}

func (l Login) passed() bool {
	return !slices.ContainsFunc(l.Rows, func(row Row) bool { return !row.OK })
}

// ProofOf sums up the logins. It copies their rows, so that a running trial can go on filling in the
// originals.
func ProofOf(logins []Login) Proof {
	anyTried := slices.ContainsFunc(logins, func(login Login) bool { return !login.NotTried })
	proof := Proof{OK: anyTried, Proved: anyTried}
	for _, login := range logins {
		login.Rows = slices.Clone(login.Rows)
		login.OK = login.passed()
		proof.Logins = append(proof.Logins, login)
		if login.NotTried {
			continue
		}
		proof.OK = proof.OK && login.OK
		proof.Proved = proof.Proved && login.OK && len(login.Limits) == 0
		if login.Tool == "claude" {
			proof.Claude = login.Program
		}
	}
	return proof
}
