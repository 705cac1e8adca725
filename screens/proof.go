package screens

import (
	"fmt"

	"agentrelay.invalid/relay/core"
)

// OfferProof asks whether to run `relay verify` now. The first item skips it.
func (a Author) OfferProof() Screen {
	screen := Screen{Mode: Choose, Title: "Prove it with your " + titles("and", proves) + "?", Onward: "choose"}
	screen.Text.say(0, plain, "Your own program tries the commands that must run and those that must ask, in a scratch home and against a scripted model. It takes a few seconds, costs no tokens and changes nothing.")
	screen.Items = []Item{{Label: "Skip", Details: []string{"`relay verify` does it at any time."}}, {Label: "Run the proof"}}
	return screen
}

// Proving shows the table as its rows fill in.
func (a Author) Proving(proof core.Proof) Screen {
	screen := Screen{Mode: Wait, Title: "Asking the real " + titles("and", proves), Prompt: "Trying each command", Text: a.proofTable(proof)}
	var tried, total float64
	for _, login := range proof.Logins {
		for _, row := range login.Rows {
			if total++; row.Observed != core.VerdictPending {
				tried++
			}
		}
	}
	screen.Fraction = tried / max(total, 1)
	return screen
}

// Proof shows what the tools really did, or why it could not be run.
func (a Author) Proof(proof core.Proof, failure error) Screen {
	screen := Screen{Title: titles("or", proves) + " did not do as it should"}
	switch {
	case failure != nil:
		screen.Title = titles("or", proves) + " could not be run"
		a.problem(&screen.Text, 0, failure)
		return screen
	case proof.OK:
		screen.Title = "Proved: every command runs or asks as it should"
	}
	screen.Text = a.proofTable(proof)
	return screen
}

func (a Author) proofTable(proof core.Proof) (text Text) {
	for _, login := range proof.Logins {
		text.gap()
		text.add(2, span{}, span{faint, fmt.Sprintf("%-5s %-8s ", "must", "did")}, span{code, a.Host.Short(login.Folder)})
		cause := ""
		for _, row := range login.Rows {
			mark, must, observed := markBad, "ask", span{bad, string(row.Observed)}
			if row.Expected == core.VerdictRuns {
				must = "run"
			}
			if row.OK {
				mark, observed.role = markGood, good
			} else if row.Observed == core.VerdictPending {
				mark, observed = span{faint, "·"}, span{}
			}
			observed.text = fmt.Sprintf("%-8s ", observed.text)
			text.add(0, mark, span{faint, fmt.Sprintf("%-5s ", must)}, observed, span{plain, row.Name})
			if row.Cause != "" && row.Cause != cause { // one cause often fails many rows
				cause = row.Cause
				text.add(4, markCaution, span{plain, row.Cause})
				text.add(4, span{faint, "→"}, span{faint, row.Fix})
			}
		}
	}
	return text
}
