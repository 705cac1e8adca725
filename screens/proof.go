package screens

import (
	"fmt"
	"slices"

	"agentrelay.invalid/relay/core"
)

const (
	proofPaneWidth = 50
	proofMethod    = "Your own tools try commands that should run and commands that should ask. This happens in a scratch home, with a scripted model, and costs no tokens."
)

// OfferProof asks whether to run the proof where nothing has changed. The first item skips it.
func (a Author) OfferProof() Screen {
	screen := Screen{Mode: Choose, Title: "Nothing needed to change. Run the proof anyway?", Onward: "choose"}
	screen.Text.say(0, plain, proofMethod)
	screen.Items = []Item{{Label: "Skip"}, {Label: "Run the proof"}}
	return screen
}

// Proving shows the tables as their rows fill in.
func (a Author) Proving(proof core.Proof) Screen {
	screen := a.proofScreen(proof, nil)
	screen.Mode, screen.Title, screen.Prompt = Wait, "Proving that the rules hold", "Trying each command"
	var tried, total float64
	for i, login := range proof.Logins {
		for _, row := range login.Rows {
			total++
			if row.Observed != core.VerdictPending {
				tried++
				screen.Focus = i
			}
		}
	}
	screen.Fraction = tried / max(total, 1)
	return screen
}

// Proof shows what the tools really did, and why the rest could not be tried.
func (a Author) Proof(proof core.Proof, failure error) Screen {
	screen := a.proofScreen(proof, failure)
	screen.noWayBack = true
	screen.Focus = max(slices.IndexFunc(proof.Logins, func(login core.LoginProof) bool { return !login.OK }), 0)
	switch {
	case failure != nil && len(proof.Logins) == 0:
		screen.Title = "The proof could not be run"
	case failure != nil:
		screen.Title = "The proof could not be finished"
	case proof.OK:
		screen.Title = "Proved: every command runs or asks as it should"
	case slices.ContainsFunc(proof.Logins, wentWrong):
		screen.Title = "Not proved: some commands did not do as they should"
	default:
		screen.Title = "Not fully proved: some commands could not be tried"
	}
	return screen
}

func (a Author) proofScreen(proof core.Proof, failure error) Screen {
	screen := Screen{pane: pane{caption: "What was tried", opens: "whole table", minWidth: proofPaneWidth, long: true}}
	if failure != nil {
		a.problem(&screen.Text, 0, markCaution, failure)
	} else {
		screen.Text.say(0, faint, proofMethod)
	}
	screen.brief = slices.Clone(screen.Text)
	screen.brief.gap()
	whole := slices.Clone(screen.Text)
	titleWidth := 0
	for _, login := range proof.Logins {
		titleWidth = max(titleWidth, withGutter(login.Title))
	}
	for _, login := range proof.Logins {
		mark, score := scoreOf(login)
		folder := a.Host.Short(login.Folder)
		causes := a.causes(login)
		table := slices.Concat(causes, proofTable(login))
		screen.Items = append(screen.Items, Item{lead: mark, Label: padded(login.Title, titleWidth) + folder, tail: []span{score}, detail: func(bool) Text { return table }})

		heading := Text{{mark: mark, spans: []span{{strong, login.Title + gutter}, {code, folder + gutter}, score}}}
		screen.brief = slices.Concat(screen.brief, heading, causes)
		whole.gap()
		whole = slices.Concat(whole, heading, table)
	}
	screen.whole = func() Text { return whole }
	return screen
}

func scoreOf(login core.LoginProof) (mark, score span) {
	var pending, skipped, wrong int
	for _, row := range login.Rows {
		switch {
		case row.Observed == core.VerdictPending:
			pending++
		case row.Observed == "skipped":
			skipped++
		case !row.OK:
			wrong++
		}
	}
	total := len(login.Rows)
	switch {
	case wrong > 0:
		return markBad, span{bad, fmt.Sprintf("%d of %d failed", wrong, total)}
	case skipped > 0:
		return markCaution, span{plain, "could not be tried"}
	case pending > 0 || total == 0:
		return markPending, span{faint, fmt.Sprintf("%d of %d tried", total-pending, total)}
	}
	return markGood, span{faint, fmt.Sprintf("all %d passed", total)}
}

func wentWrong(login core.LoginProof) bool {
	mark, _ := scoreOf(login)
	return mark == markBad
}

// causes gives each reason once, since one often fails many rows.
func (a Author) causes(login core.LoginProof) (text Text) {
	var seen []string
	for _, row := range login.Rows {
		if row.Cause != "" && !slices.Contains(seen, row.Cause) {
			seen = append(seen, row.Cause)
			a.causeAndFix(&text, 0, markCaution, row.Cause, row.Fix)
		}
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
