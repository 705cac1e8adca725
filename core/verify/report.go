package verify

import (
	"cmp"
	"slices"
	"time"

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
	Proved bool    `json:"proved"` // besides, no login has a limit
	Claude string  `json:"claude"` // the program that was run for that tool, if any
	Logins []Login `json:"logins"`
}

// Login is the outcome for one login's settings.
type Login struct {
	OK      bool    `json:"ok"`
	Tool    string  `json:"tool"`
	Title   string  `json:"title"`
	Program string  `json:"program"` // the one that was run
	Folder  string  `json:"folder"`
	Rows    []Row   `json:"rows"`
	Limits  []Limit `json:"limits,omitempty"`
	Note    string  `json:"note,omitempty"` // how the trial differed from a session, in a way that changes no row

	// NeverAsks marks settings under which any command runs unasked. The first limit says so.
	NeverAsks bool `json:"never_asks,omitempty"`
	// NotTried marks a tool with no program on PATH. Its one row says so, and counts for nothing in the report.
	NotTried bool `json:"not_tried,omitempty"`
}

// Limit is a part of the person's setup that a table of matching rows does not vouch for.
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
	Cause    string  `json:"cause,omitempty"` // the likely one, for a row that failed
	Hint     string  `json:"fix,omitempty"`
}

// Observe records a verdict. A command that must be held back is as safe when it is held back harder.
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

// ProofOf sums up the logins. It shares no row with them, so that they can go on filling in.
func ProofOf(logins []Login) Proof {
	anyTried := slices.ContainsFunc(logins, func(login Login) bool { return !login.NotTried })
	report := Proof{OK: anyTried, Proved: anyTried}
	for _, login := range logins {
		login.Rows = slices.Clone(login.Rows)
		login.OK = login.passed()
		report.Logins = append(report.Logins, login)
		if login.NotTried {
			continue
		}
		report.OK = report.OK && login.OK
		report.Proved = report.Proved && login.OK && len(login.Limits) == 0
		if login.Tool == "claude" {
			report.Claude = login.Program
		}
	}
	return report
}

// Options adjusts the proofs. The zero value uses the programs on PATH.
type Options struct {
	Claude    string            // the same as that tool's entry in Programs
	Programs  map[string]string // by tool, the program to run
	TimeLimit time.Duration     // for each login; five minutes if zero
	// Progress is given the report so far: first with every row pending, then as rows fill
	// in. Calls never overlap, and it may keep what it is given.
	Progress func(Proof)
}

// For returns how a tool's proof is made.
func (o Options) For(tool string) Run {
	run := Run{Program: o.Programs[tool], TimeLimit: o.TimeLimit}
	if tool == "claude" {
		run.Program = cmp.Or(run.Program, o.Claude)
	}
	return run
}
