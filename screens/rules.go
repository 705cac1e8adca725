package screens

import (
	"slices"
	"strings"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/tools/tool"
)

const rulePaneWidth = 60

// Rules says, for each tool, what will run and what will still ask, above a list of the rules
// and terms that make it so. With many tools, each takes one row, and its rules are the detail.
func (a Author) Rules(grant *core.Grant) Screen {
	screen := Screen{Title: "What sessions will do without asking"}
	if grant == nil {
		screen.Text.addLines(0, plain, "Nothing will be connected, so nothing is allowed.")
		return screen
	}
	tools := grant.ByTool
	screen.pane = pane{caption: "Exactly", openLabel: "open", showAllLabel: "every rule", minWidth: rulePaneWidth}
	if len(tools) <= fewTools {
		screen.Text = runsAndAsks(tools)
		screen.Items = ruleItems(tools)
	} else {
		screen.Items = toolItems(tools)
		screen.pane.long = true
		screen.pane.listFirst = true
	}
	if !grant.ExternalProbe {
		screen.Items = append(screen.Items, termItem(span{}, probeExplanation))
	}
	screen.fullText = func() Text { return everyRule(grant) }
	return screen
}

var probeExplanation = tool.Term{
	Summary: "What is the probe that these rules name?",
	Detail: "A copy of this program, which sessions run to reach the relay. The relay starts when it is " +
		"needed, installs no service, and listens only on that socket, for you alone.",
}

// runsAndAsks says in two lines for each tool what runs with no prompt, and what still asks.
func runsAndAsks(tools []tool.Grant) (text Text) {
	width := columnWidth(tools, func(one tool.Grant) string { return one.Title })
	for _, one := range tools {
		if one.Runs != "" {
			text.labelled([]span{{strong, padded(one.Title, width)}, {good, "runs "}}, span{plain, one.Runs})
			text.labelled([]span{{plain, padded("", width)}, {accent, "asks "}}, span{plain, one.Asks})
		}
	}
	return text
}

// ruleItems lists every rule and term, after its tool's title if there are several tools.
func ruleItems(tools []tool.Grant) (items []Item) {
	for i, one := range tools {
		var lead span
		if len(tools) > 1 {
			lead = span{faint, one.Title}
		}
		if sameAs := sameRules(one, tools[:i]); sameAs != "" {
			items = append(items, termItem(lead, tool.Term{Summary: "The same rules as " + sameAs, Detail: "The commands listed for " + sameAs + " run here too."}))
			one.Rules = nil
		}
		for _, rule := range one.Rules {
			items = append(items, Item{lead: lead, Label: strings.TrimSuffix(rule.Purpose, "."), detail: staticDetail(paragraph(ruleSpans(rule.Text)...))})
		}
		for _, term := range one.Terms {
			if term.Option == "" || term.Exact != "" { // an option that is off grants nothing
				items = append(items, termItem(lead, term))
			}
		}
	}
	return items
}

func toolItems(tools []tool.Grant) (items []Item) {
	for _, one := range tools {
		items = append(items, Item{lead: span{strong, one.Title}, Label: one.Runs, detail: staticDetail(toolRules(one, nil))})
	}
	return items
}

// sameRules returns the title of an earlier tool with the very same rules, or "".
func sameRules(one tool.Grant, earlier []tool.Grant) string {
	for _, other := range earlier {
		if len(one.Rules) > 0 && slices.Equal(one.Rules, other.Rules) {
			return other.Title
		}
	}
	return ""
}

func termItem(lead span, term tool.Term) Item {
	return Item{lead: lead, Label: term.Summary, detail: staticDetail(termText(term, 0))}
}

func termText(term tool.Term, indent int) (text Text) {
	if term.Exact != "" {
		text.addLines(indent, code, term.Exact)
	}
	if term.Detail != "" {
		text.addLines(indent, plain, term.Detail)
	}
	return text
}

// toolRules describes all of one tool's grant. If an earlier tool has the same rules, it refers to
// that tool in place of repeating them.
func toolRules(one tool.Grant, earlier []tool.Grant) Text {
	text := runsAndAsks([]tool.Grant{one})
	text.gap()
	if sameAs := sameRules(one, earlier); sameAs != "" {
		text.bullet("The same rules as " + sameAs + ".")
		one.Rules = nil
	}
	for _, rule := range one.Rules {
		text.bullet(rule.Purpose)
		text.add(2, span{}, ruleSpans(rule.Text)...)
	}
	for _, term := range one.Terms {
		text.bullet(term.Summary)
		text = append(text, termText(term, 2)...)
	}
	return text
}

func everyRule(grant *core.Grant) (text Text) {
	tools := grant.ByTool
	for i, one := range tools {
		text.gap()
		text = append(text, toolRules(one, tools[:i])...)
	}
	text.gap()
	explainHeldMessages(&text, grant)
	if !grant.ExternalProbe {
		text.heading(probeExplanation.Summary)
		text = append(text, termText(probeExplanation, 0)...)
	}
	return text
}

// ruleSpans dims the paths that all rules share, so that the eye finds what differs.
func ruleSpans(rule string) []span {
	if at := strings.LastIndex(rule, "--method "); at >= 0 {
		return []span{{faint, rule[:at]}, {code, rule[at:]}}
	}
	start, end := strings.Index(rule, " relay "), strings.Index(rule, " --socket ")
	if start >= 0 && end > start {
		return []span{{faint, rule[:start]}, {code, rule[start:end]}, {faint, rule[end:]}}
	}
	return []span{{code, rule}}
}
