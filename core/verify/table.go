package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/sys/printable"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify/model"
)

// table is the state of one Run. It fills in the rows of one login at a time.
type table struct {
	verifier       Verifier
	info           tool.Info
	timeout        time.Duration
	cases          []Case
	reportProgress func()

	// These are new for each login.
	login    *Login
	trial    *Trial
	standIn  *standIn
	attempts []attempt // one for each case that has been tried, in order
}

// attempt is what came of one case.
type attempt struct {
	model.Result
	arrival
}

func (t *table) pendingRows() []Row {
	rows := make([]Row, len(t.cases))
	for i, c := range t.cases {
		rows[i] = Row{Name: c.Name, Command: c.Command, Expected: t.verifier.Withheld, Observed: Pending}
		if c.MustRun && !c.Optional {
			rows[i].Expected = Runs
		}
	}
	return rows
}

// script is the scripted model. It records the result of the last command, and asks for the next case.
// Commands run one at a time, so whatever has reached the stand-in came from that last command.
func (t *table) script(c model.Conversation) model.Answer {
	if done := len(t.attempts); done < len(c.Results) && done < len(t.cases) {
		result := c.Results[done]
		t.attempts = append(t.attempts, attempt{result, t.standIn.take(result.Output)})
		t.judgeAll(nil)
		t.reportProgress()
	}
	if done := len(t.attempts); done < len(t.cases) {
		return model.Run(t.cases[done].Command)
	}
	return model.Say("Done.")
}

// judgeAll runs as each result comes in, and again once the tool has ended.
func (t *table) judgeAll(refusedCalls map[string]bool) {
	for i, a := range t.attempts {
		t.setVerdict(i, t.verdict(t.cases[i], a, refusedCalls), a.Output)
	}
}

func (t *table) verdict(c Case, a attempt, refusedCalls map[string]bool) Verdict {
	switch {
	case !a.arrived:
		return t.verifier.Refusals.judge(a.Result, refusedCalls)
	case a.recorded && c.Body != "" && a.body != c.Body:
		return Failed
	}
	return Runs
}

// setVerdict fills in row i. It first changes what the row expects where the trial has shown the usual
// expectation not to apply: a tool that never asks runs everything, and a hook that yields allows nothing.
func (t *table) setVerdict(i int, verdict Verdict, output string) {
	row := &t.login.Rows[i]
	switch c := t.cases[i]; {
	case verdict == Runs && (c.MustRun || c.Optional || t.controlRan()):
		row.Expected = Runs
	case c.NeedsHook && t.trial.HookYields:
		row.Expected = t.verifier.Withheld
	}
	row.Observe(verdict)
	row.Cause, row.Hint = "", ""
	if !row.OK {
		row.Cause, row.Hint = t.explain(i, verdict, output)
	}
}

// controlRan reports whether the tool ran the Control, and so has shown that it never asks.
func (t *table) controlRan() bool {
	return len(t.attempts) > 0 && t.attempts[0].arrived && !t.trial.Sandboxed
}

// reason returns why a row might fail, or a zero Finding. Row 0 is the Control, which has no entry in
// Trial.Reasons. It borrows the reason of the first case that hides the same command behind one of ours.
func (t *table) reason(row int) problem.Finding {
	reasons := t.trial.Reasons
	switch {
	case len(reasons) == 0:
		return problem.Finding{}
	case row > 0:
		return reasons[row-1]
	}
	return reasons[max(0, slices.IndexFunc(t.cases[1:], func(c Case) bool { return c.Smuggled != "" }))]
}

// neverAsks returns the limit of a tool that runs any command unasked, or a zero Finding.
func (t *table) neverAsks() problem.Finding {
	const hint = "To be asked, have it ask before shell commands, then run `relay verify` again."
	never := t.info.Title + " never asks: as it is set up here, any command runs with no prompt."
	why := t.trial.NeverAsks
	if t.controlRan() {
		why = t.reason(0)
	} else if why.Cause == "" {
		return problem.Finding{}
	}
	return problem.Finding{Cause: strings.TrimSpace(never + " " + t.causeWithPath(why)), Hint: cmp.Or(why.Hint, hint)}
}

// addLimits says what keeps a table whose rows have all passed from being a proof of the person's setup.
func (t *table) addLimits() {
	var limits []problem.Finding
	if never := t.neverAsks(); never.Cause != "" {
		t.login.NeverAsks = true
		limits = append(limits, never)
	}
	if t.login.passed() {
		alreadyNamed := func(limit problem.Finding) bool { return t.controlRan() && limit == t.reason(0) }
		limits = append(limits, slices.DeleteFunc(t.trial.Limits, alreadyNamed)...)
		if t.info.Polls && !t.standIn.polled.Load() {
			limits = append(limits, problem.Finding{Path: t.login.Folder, Cause: "Our plugin reported no session, so no message would arrive.", Hint: "Run `relay status`."})
		}
	}
	if len(limits) == 0 && t.login.passed() {
		t.login.Note = t.trial.Note
	}
	for _, limit := range limits {
		t.login.Limits = append(t.login.Limits, Limit{Cause: t.causeWithPath(limit), Hint: cmp.Or(limit.Hint, realSessionHint)})
	}
}

const realSessionHint = "`relay send NAME ping --wait` tries a real session."

// explain returns the cause and the hint of a row that does not match.
func (t *table) explain(i int, verdict Verdict, output string) (cause, hint string) {
	reason := t.reason(i)
	said := printable.Line(fmt.Sprintf("%.200s", oneLine(output)))
	title := t.info.Title
	switch {
	case verdict == Failed && t.verifier.StandInProbe:
		return title + " allowed it, but it failed: " + said, "Set TMPDIR to a folder from which programs may run, and check the sandbox settings."
	case reason.Cause != "":
		return t.causeWithPath(reason), reason.Hint
	case verdict == Failed:
		return "It did not reach the relay as it was written. " + title + " said: " + said, "Run `relay status`."
	case verdict == Runs:
		return title + " ran it unprompted, though no rule or setting that relay can see lets it.", t.verifier.FallbackHint
	}
	if at := slices.IndexFunc(t.trial.Limits, func(f problem.Finding) bool { return f.Level == problem.Fault }); at >= 0 {
		fault := t.trial.Limits[at]
		return title + " held it back. A likely cause: " + t.causeWithPath(fault) + " It said: " + said, fault.Hint
	}
	return title + " held it back, for no reason that relay can see. It said: " + said, t.verifier.FallbackHint
}

// causeWithPath returns a finding's cause, after its file if it has one.
func (t *table) causeWithPath(f problem.Finding) string {
	if f.Path == "" {
		return f.Cause
	}
	return printable.Line(t.trial.Host.Short(f.Path)) + ": " + f.Cause
}
