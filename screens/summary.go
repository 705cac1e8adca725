package screens

import "agentrelay.invalid/relay/core"

// Summary says what a run did, what is left and why, and what to do next. With full, it also
// lists each change and rule, for a person who has seen no preview.
func (a Author) Summary(result *core.Plan, full bool) Screen {
	screen := Screen{Title: headline(result), Onward: "finish"}
	text := &screen.Text
	a.outcomes(text, result)
	for _, target := range result.Found {
		if full && !target.Ticked {
			a.target(text, target)
		}
	}
	if result.Operation == core.Setup && len(result.Found)+len(result.Reports) == 0 {
		text.say(0, plain, nothingFound()+" Name one with --tools.")
	}
	if len(result.Changes) == 0 {
		return screen
	}
	if full {
		text.heading("Changed")
		for _, change := range result.Changes {
			a.change(text, change)
		}
	}
	if result.Messages > 0 {
		text.gap()
		text.say(0, plain, count(result.Messages, "stored message")+" deleted.")
	}
	if result.Grant != nil {
		if full {
			granted(text, result.Grant)
		}
		nextSteps(text, result.Grant)
	}
	return screen
}

func headline(result *core.Plan) string {
	switch {
	case !result.OK() && len(result.Changes) == 0:
		return "Nothing was changed"
	case !result.OK():
		return "Partly done: some files need you"
	case len(result.Changes) == 0 && result.Grant != nil:
		return "Already set up: nothing to change"
	case len(result.Changes) == 0:
		return "Nothing to do"
	case result.Operation == core.Uninstall:
		return "relay is uninstalled"
	case result.Grant == nil:
		return "Turned off. `relay init --tools NAME` turns a tool on again"
	}
	return "relay is set up"
}

func granted(text *Text, grant *core.Grant) {
	if len(grant.Rules) > 0 {
		text.heading("Allowed without asking")
	}
	for _, rule := range grant.Rules {
		text.add(0, span{}, ruleSpans(rule.Text)...)
	}
	for _, term := range chosenTerms(grant) {
		describeTerm(text, term)
	}
}

func nextSteps(text *Text, grant *core.Grant) {
	text.heading("Next")
	for _, one := range grant.ByTool {
		for _, step := range one.Next {
			text.bullet(step)
		}
	}
	text.gap()
	command := func(words, does string) { text.add(2, span{}, span{code, words}, span{faint, does}) }
	if !grant.ExternalProbe {
		command(`relay agents                       `, "who can be messaged")
		command(`relay message dm send NAME "ping"  `, "send a message")
	}
	command(`relay status                       `, "check the setup")
	command(`relay uninstall                    `, "put everything back")
}
