package screens

import (
	"fmt"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core"
)

// Rules shows in full what sessions will be allowed, and what will still ask.
func (a Author) Rules(grant *core.Grant) Screen {
	screen := Screen{Title: "What sessions will do without asking"}
	text := &screen.Text
	if grant == nil {
		text.say(0, plain, "Nothing will be connected, so nothing is allowed.")
		return screen
	}
	var shown []core.Rule
	for _, one := range byTool(grant) {
		text.heading(one.Title)
		text.bullet("Will run: " + one.Runs)
		if len(one.Rules) > 0 && slices.Equal(one.Rules, shown) {
			text.bullet("The rules are the same as above.")
		} else {
			listRules(text, one.Rules)
		}
		shown = one.Rules
		text.heading("What will still ask")
		text.bullet(one.Asks)
		for _, term := range one.Terms {
			describeTerm(text, term)
		}
	}
	if len(grant.Rules) == 0 && len(shown) == 0 {
		text.add(0, markCaution, span{plain, "No rule can be written for these paths, so every read and reply will ask. The preview says why."})
	}
	if !grant.ExternalProbe {
		text.heading("The built-in relay")
		text.say(0, plain, "It starts when it is needed and installs no service. It listens only on that socket, and keeps messages in relay's own folder.")
	}
	return screen
}

// byTool also serves a grant that a program has filled in without its tools' words.
func byTool(grant *core.Grant) []core.ToolGrant {
	if len(grant.ByTool) == 0 {
		return []core.ToolGrant{{Rules: grant.Rules, Terms: []core.Term{{Exact: grant.Hook}}}}
	}
	return grant.ByTool
}

func listRules(text *Text, rules []core.Rule) {
	for i, rule := range rules {
		text.gap()
		text.add(0, span{accent, fmt.Sprintf("%d.", i+1)}, span{plain, rule.Purpose})
		text.add(3, span{}, ruleSpans(rule.Text)...)
	}
}

func describeTerm(text *Text, term core.Term) {
	text.heading(term.Summary)
	if term.Exact != "" {
		text.say(0, code, term.Exact)
	}
	if term.Detail != "" {
		text.say(0, plain, term.Detail)
	}
}

// chosenTerms are those that an option decides.
func chosenTerms(grant *core.Grant) (terms []core.Term) {
	for _, one := range grant.ByTool {
		for _, term := range one.Terms {
			if term.Option != "" {
				terms = append(terms, term)
			}
		}
	}
	return terms
}

// ruleSpans dims the paths that all rules share, so that the eye finds what differs.
func ruleSpans(rule string) []span {
	if at := strings.LastIndex(rule, "--method "); at >= 0 {
		return []span{{faint, rule[:at]}, {code, rule[at:]}}
	}
	const verb = "relay read "
	if before, after, found := strings.Cut(rule, verb); found {
		return []span{{faint, before}, {code, verb}, {faint, after}}
	}
	return []span{{code, rule}}
}
