package screens

import (
	"slices"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify"
)

// Summary says what a run did, what is left and why, and what to do next. Unlike Done, it lists
// each change and rule, because with --yes the person has seen no preview.
func (a Author) Summary(result *core.Plan) Screen {
	screen := Screen{Title: headline(result), KeyLabel: "finish"}
	text := &screen.Text
	a.addOutcomes(text, result)
	for _, target := range result.Found {
		if !target.Ticked {
			a.addTarget(text, target)
		}
	}
	if len(result.Changes) > 0 {
		text.heading("Changed")
	}
	for _, change := range result.Changes {
		text.add(0, actionMarks[change.Action], span{plain, a.changedPath(change)})
	}
	if tools := newlyConnected(result); len(tools) > 0 {
		addGrants(text, tools)
		text.gap()
		explainHeldMessages(text, result.Grant)
	}
	a.addClosing(text, result)
	return screen
}

// Done is the wizard's last screen. It gives each tool's result in the proof, if one was run, and what
// still needs the person: faults, and the checkErrors of the proof and the ping. It does not repeat
// what earlier screens showed.
func (a Author) Done(result *core.Plan, proof verify.Proof, checkErrors []error) Screen {
	screen := Screen{Title: headline(result), KeyLabel: "finish", noWayBack: true}
	text := &screen.Text
	var proved, connected, others []tool.Report
	for _, report := range withoutRepairable(result.Reports) {
		inPlace := report.Outcome == tool.Connected || report.Outcome == tool.Unchanged
		unseen := len(result.Changes) == 0 && len(report.Notes)+len(report.Findings) > 0
		ownNotes := report.Tool == ownTool && len(report.Notes) > 0
		wasProved := isProved(proof, report.Tool)
		if wasProved {
			proved = append(proved, report)
		}
		if !inPlace || !report.OK() || unseen || ownNotes {
			others = append(others, report)
		} else if !wasProved {
			connected = append(connected, report)
		}
	}
	if tools := toolsIn(proved); tools != "" {
		text.add(0, markGood, span{plain, "Connected and proved: " + tools + "."})
	}
	if tools := toolsIn(connected); tools != "" {
		text.add(0, markGood, span{plain, "Connected: " + tools + "."})
	}
	for _, report := range others {
		a.addReport(text, report, markGood)
	}
	a.addUnproved(text, proof)
	for _, err := range checkErrors {
		a.addError(text, 0, markCaution, err)
	}
	if doubt := caveat(proof, checkErrors); doubt != "" && (screen.Title == titleSetUp || screen.Title == titleAlreadySetUp) {
		screen.Title = titleSetUp + ", but " + doubt
	}
	a.addClosing(text, result)
	return screen
}

// caveat returns the words that follow "relay is set up, but" when the proof or the ping did not go
// well, or "" if they did.
func caveat(proof verify.Proof, checkErrors []error) string {
	anyPassed := slices.ContainsFunc(proof.Logins, func(login verify.Login) bool { return login.OK })
	failed := loginTitles(proof, func(login verify.Login) bool { return !login.OK && !login.NotTried })
	switch {
	case !anyPassed && len(proof.Logins)+len(checkErrors) > 0:
		return "not shown to work"
	case len(failed) == 1:
		return failed[0] + " did not pass"
	case len(failed) > 1:
		return plural(len(failed), "tool") + " did not pass"
	case len(checkErrors) > 0:
		return "messages were not shown to work"
	}
	return ""
}

const (
	titleSetUp        = "relay is set up"
	titleAlreadySetUp = "Already set up: nothing to change"
)

func headline(result *core.Plan) string {
	unchanged := len(result.Changes) == 0
	faulty := slices.ContainsFunc(withoutRepairable(result.Reports), func(r tool.Report) bool { return !r.OK() })
	switch {
	case !result.OK() && unchanged:
		return "Nothing was changed"
	case !result.OK():
		return "Partly done: some files need you"
	case result.Grant != nil && faulty && unchanged:
		return titleAlreadySetUp + ", but it needs attention"
	case result.Grant != nil && faulty:
		return titleSetUp + ", and needs attention"
	case result.Grant != nil && unchanged:
		return titleAlreadySetUp
	case result.Grant != nil:
		return titleSetUp
	case unchanged && result.Operation == record.Setup:
		return "Nothing was connected"
	case unchanged:
		return "Nothing to do"
	case result.Operation == record.Uninstall:
		return "relay is uninstalled"
	}
	return "Turned off"
}

// newlyConnected returns the grants of the tools whose files the run has written.
func newlyConnected(result *core.Plan) []tool.Grant {
	if result.Grant == nil || len(result.Changes) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(result.Grant.ByTool), func(one tool.Grant) bool {
		written := func(r tool.Report) bool { return r.Tool == one.Tool && r.Outcome == tool.Connected }
		return !slices.ContainsFunc(result.Reports, written)
	})
}

// addGrants lists what each tool may now run without asking.
func addGrants(text *Text, tools []tool.Grant) {
	for i, one := range tools {
		text.heading("Allowed without asking in " + one.Title)
		if sameAs := sameRules(one, tools[:i]); sameAs != "" {
			text.addLines(0, plain, "The same rules as "+sameAs+".")
		} else if len(one.Rules) == 0 {
			text.addLines(0, plain, one.Runs)
		} else {
			for _, rule := range one.Rules {
				text.add(0, span{}, ruleSpans(rule.Text)...)
			}
		}
		for _, term := range one.Terms {
			if term.Option != "" {
				text.bullet(term.Summary)
				*text = append(*text, termText(term, 2)...)
			}
		}
	}
}

// addClosing ends a summary with what to do next.
func (a Author) addClosing(text *Text, result *core.Plan) {
	switch {
	case result.Operation == record.Setup && len(result.Found)+len(result.Reports) == 0:
		a.addNothingFound(text)
	case len(result.Changes) == 0:
	case result.Grant != nil:
		a.addNextSteps(text, result)
	case result.Messages > 0:
		text.gap()
		text.addLines(0, plain, plural(result.Messages, "stored message")+" deleted.")
	case result.Operation != record.Uninstall:
		text.gap()
		a.addProse(text, 0, "`relay init --tools NAME` turns a tool on again.")
	}
}

func (a Author) addNextSteps(text *Text, result *core.Plan) {
	tools := newlyConnected(result)
	if len(tools) == 0 {
		return
	}
	text.heading("Next")
	for _, one := range tools {
		for _, step := range one.Next {
			text.add(0, markBullet, a.prose(plain, step)...)
		}
	}
	if len(tools) > fewTools && !result.Grant.ExternalProbe {
		// The program is named once, since its path may take several rows.
		text.add(0, markBullet, a.prose(plain, "`relay --help` lists the commands, such as `agents` to see who is on.")...)
		return
	}
	text.gap()
	program := core.Command(a.Host) + " "
	command := func(does, words string) {
		text.labelled([]span{{faint, padded(does, len("Check the setup "))}}, span{code, program + words})
	}
	if !result.Grant.ExternalProbe {
		command("See who is on", "agents")
		command("Send a message", "send NAME TEXT")
		command("Watch and chat", "console")
	}
	command("Check the setup", "status")
}
