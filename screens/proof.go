package screens

import (
	"slices"

	"agentrelay.invalid/relay/core/verify"
)

const (
	proofPaneWidth = 50
	proofMethod    = "Your own tools try commands that should run and commands that should ask. This happens in a scratch home, with a scripted model, and costs no tokens."
)

// OfferProof asks whether to run the proof where nothing has changed. The first item skips it.
func (a Author) OfferProof() Screen {
	screen := Screen{Mode: Choose, Title: "Nothing needed to change. Run the proof anyway?", KeyLabel: "choose"}
	screen.Text.addLines(0, plain, proofMethod)
	screen.Items = []Item{{Label: "Skip"}, {Label: "Run the proof"}}
	return screen
}

// Proving shows the tables as their rows fill in.
func (a Author) Proving(proof verify.Proof) Screen {
	screen := a.proofScreen(proof, nil)
	screen.Mode = Wait
	screen.Title = "Proving that the rules hold"
	screen.Prompt = "Trying each command"
	var tried, total float64
	for i, login := range withoutNeverStarted(proof).Logins {
		for _, row := range login.Rows {
			total++
			if row.Observed != verify.Pending {
				tried++
				screen.Focus = i
			}
		}
	}
	screen.Fraction = tried / max(total, 1)
	return screen
}

// Proof shows what the tools really did, and why the rest could not be tried.
func (a Author) Proof(proof verify.Proof, failure error) Screen {
	screen := a.proofScreen(proof, failure)
	screen.noWayBack = true
	proof = withoutNeverStarted(proof)
	screen.Focus = max(slices.IndexFunc(proof.Logins, func(login verify.Login) bool { return !login.OK || hasLimits(login) }), 0)
	neverAsking := loginTitles(proof, func(login verify.Login) bool { return login.NeverAsks })
	switch {
	case failure != nil && len(proof.Logins) == 0:
		screen.Title = "The proof could not be run"
	case failure != nil:
		screen.Title = "The proof could not be finished"
	case proof.OK && len(neverAsking) == 1:
		screen.Title = "relay's commands run, but " + neverAsking[0] + " never asks"
	case proof.OK && len(neverAsking) > 1:
		screen.Title = "relay's commands run, but " + plural(len(neverAsking), "tool") + " never ask"
	case proof.OK && slices.ContainsFunc(proof.Logins, hasLimits):
		screen.Title = "Not fully proved: the commands passed, but with limits"
	case proof.OK:
		screen.Title = "Proved: every command runs or asks as it should"
	case slices.ContainsFunc(proof.Logins, hasFailedRows):
		screen.Title = "Not proved: some commands did not do as they should"
	default:
		screen.Title = "Not fully proved: some commands could not be tried"
	}
	return screen
}

func (a Author) proofScreen(proof verify.Proof, failure error) Screen {
	screen := Screen{pane: pane{caption: "What was tried", openLabel: "whole table", minWidth: proofPaneWidth, long: true}}
	if failure == nil {
		screen.Text.addLines(0, faint, proofMethod)
	}
	for _, login := range proof.Logins {
		if neverStarted(login) && (failure != nil || !login.NotTried) {
			screen.Text = append(screen.Text, a.causes(login, 0)...)
		}
	}
	if failure == nil {
		addNotTried(&screen.Text, proof)
	} else if len(proof.Logins) == 0 { // otherwise their rows give each cause
		a.addError(&screen.Text, 0, markCaution, failure)
	}
	proof = withoutNeverStarted(proof)
	screen.briefText = slices.Clone(screen.Text)
	screen.briefText.gap()
	whole := slices.Clone(screen.Text)
	titleWidth := columnWidth(proof.Logins, func(login verify.Login) string { return login.Title })
	for _, login := range proof.Logins {
		mark, score := scoreOf(login)
		folder := a.Host.Short(login.Folder)
		causes := a.causes(login, 0)
		table := slices.Concat(causes, proofTable(login))
		screen.Items = append(screen.Items, Item{lead: mark, Label: padded(login.Title, titleWidth) + folder, tail: []span{score}, detail: staticDetail(table)})

		heading := marked(0, mark, span{strong, login.Title + gutter}, span{code, folder + gutter}, score)
		screen.briefText = slices.Concat(screen.briefText, heading, causes)
		whole.gap()
		whole = slices.Concat(whole, heading, table)
	}
	screen.fullText = func() Text { return whole }
	return screen
}

// neverStarted reports whether a login is only a placeholder for a tool that could not be run.
func neverStarted(login verify.Login) bool {
	return login.Folder == "" && len(login.Rows) == 1 && login.Rows[0].Observed == verify.Skipped
}

func withoutNeverStarted(proof verify.Proof) verify.Proof {
	proof.Logins = slices.DeleteFunc(slices.Clone(proof.Logins), neverStarted)
	return proof
}

// loginTitles names each tool once that has a matching login.
func loginTitles(proof verify.Proof, matches func(verify.Login) bool) (titles []string) {
	for _, login := range proof.Logins {
		if matches(login) {
			titles = append(titles, login.Title)
		}
	}
	return slices.Compact(titles)
}

func addNotTried(text *Text, proof verify.Proof) {
	if titles := loginTitles(proof, func(login verify.Login) bool { return login.NotTried }); len(titles) > 0 {
		text.add(0, markPending, span{plain, "Not tried, with no program on PATH: " + joinWords("and", titles) + "."})
	}
}

// isProved reports whether a tool was tried, and each of its logins passed with no limit.
func isProved(proof verify.Proof, tool string) bool {
	logins := slices.DeleteFunc(slices.Clone(proof.Logins), func(login verify.Login) bool { return login.Tool != tool })
	return len(logins) > 0 && !slices.ContainsFunc(logins, func(login verify.Login) bool { return !login.OK || hasLimits(login) })
}

// addUnproved gives the result of each tool that was not proved, for the last screen.
func (a Author) addUnproved(text *Text, proof verify.Proof) {
	for _, login := range proof.Logins {
		if login.NotTried || isProved(proof, login.Tool) {
			continue
		}
		mark, score := scoreOf(login)
		name := []span{{strong, login.Title + gutter}}
		if login.Folder != "" {
			name = append(name, span{code, a.Host.Short(login.Folder) + gutter})
		}
		text.add(0, mark, append(name, score)...)
		if !login.OK {
			*text = append(*text, a.causes(login, 2)...)
		}
	}
	addNotTried(text, proof)
}
