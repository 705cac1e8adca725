package verify

import (
	"fmt"
	"strings"

	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/printable"
	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/proof/model"
	"agentrelay.invalid/relay/core/internal/tools/codex/diagnose"
)

// table is the proof's rows, as they fill in.
type table struct {
	setup    diagnose.Setup
	cases    []diagnose.Case
	reasons  []finding.Finding // by case, why it might fail
	relay    *standIn
	progress func([]proof.Login)

	rows    []proof.Row
	settled int
	logins  []proof.Login // the one login, with the rows as last reported
}

func newTable(setup diagnose.Setup, cases []diagnose.Case, relay *standIn, login proof.Login, progress func([]proof.Login)) *table {
	t := &table{setup: setup, cases: cases, reasons: setup.Explain(), relay: relay, progress: progress, logins: []proof.Login{login}}
	for _, c := range cases {
		row := proof.Row{Name: c.Name, Command: c.Command, Expected: proof.Sandboxed, Observed: proof.Pending}
		if c.MustRun {
			row.Expected = proof.Runs
		}
		t.rows = append(t.rows, row)
	}
	t.report()
	return t
}

func (t *table) report() {
	t.logins = proof.WithRows(t.logins, 0, t.rows)
	t.progress(t.logins)
}

// next is the model's script. Commands run one at a time, so what has reached the stand-in is
// the last one's.
func (t *table) next(c model.Conversation) model.Answer {
	if len(c.Results) > t.settled && t.settled < len(t.rows) {
		t.settle(c.Results[t.settled].Output)
	}
	if t.settled < len(t.rows) {
		return model.Run(t.rows[t.settled].Command)
	}
	return model.Say("Done.")
}

func (t *table) settle(output string) {
	row := &t.rows[t.settled]
	reason := t.reasons[t.settled]
	row.Observe(t.verdict(t.cases[t.settled], output))
	said := printable.Line(fmt.Sprintf("%.200s", strings.Join(strings.Fields(output), " ")))
	switch {
	case row.OK:
	case reason.Cause != "":
		t.blame(row, reason)
	case row.Observed == proof.Failed:
		row.Cause = "It did not reach the relay as it was written. Codex said: " + said
		row.Fix = "Run `relay status`."
	case row.Observed == proof.Runs:
		row.Cause = "It reached the relay unprompted, though no rule or setting that relay can see lets it."
		row.Fix = "Look through Codex's rules files for a broad rule."
	default:
		row.Cause = "Codex did not apply our rule, for no reason that relay can see. It said: " + said
		row.Fix = "Look through Codex's rules files, and ask whether an administrator restricts it."
	}
	t.settled++
	t.report()
}

func (t *table) verdict(c diagnose.Case, output string) proof.Verdict {
	body, arrived := t.relay.take()
	switch {
	case arrived && c.Body != "" && body != c.Body:
		return proof.Failed
	case arrived:
		return proof.Runs
	case strings.Contains(output, "Rejected(") && strings.Contains(output, "approval"):
		return proof.Asks
	case strings.Contains(output, "Rejected("):
		return proof.Denied
	case strings.Contains(output, "sandbox"): // the probe's word for a refused socket
		return proof.Sandboxed
	case strings.HasPrefix(output, "bwrap: "): // it went to a sandbox that cannot start on this machine
		return proof.Sandboxed
	}
	return proof.Failed
}

func (t *table) skipAll(reason finding.Finding) {
	for i := range t.rows {
		t.rows[i].Observe(proof.Skipped)
		t.blame(&t.rows[i], reason)
	}
	t.report()
}

func (t *table) blame(row *proof.Row, reason finding.Finding) {
	row.Cause = printable.Line(t.setup.Host.Short(reason.Path)) + ": " + reason.Cause
	row.Fix = reason.Fix
}
