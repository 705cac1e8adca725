package claude

import (
	"fmt"
	"slices"

	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// checkBlockingRules reports what keeps the wanted cases from running unprompted, our rules being in place.
func checkBlockingRules(all layers, wanted ...command) (findings []problem.Finding) {
	ruling := all.withEffectiveRules()
	lacksRule := func(c command) bool { return !ruling.covers(allow, c) }
	if layer, locked := all.managedRulesOnly(); locked && slices.ContainsFunc(wanted, lacksRule) {
		findings = append(findings, fault(layer, "managed-rules-only",
			`"allowManagedPermissionRulesOnly" is on, so Claude Code ignores our rules and asks.`,
			"add our rules to the managed settings (`relay init --dry-run` shows them)"))
	}
	for _, layer := range slices.Backward(ruling) {
		report := func(list ruleList, effect string) {
			if rules, which := blame(layer, list, wanted, len(wanted)); rules != "" {
				findings = append(findings, fault(layer, string(list)+"-rule",
					fmt.Sprintf("%s in %s beats our allow rules, so Claude %s%s.", rules, list.key(), effect, which),
					"remove it from "+list.key()+", or narrow it so that it does not match the probe"))
			}
		}
		report(deny, "refuses")
		report(ask, "asks first")
	}
	return findings
}

// checkBroadAllows reports the allow rules that run any of the unwanted cases unprompted.
func checkBroadAllows(all layers, unwanted ...command) (findings []problem.Finding) {
	ruling := all.withEffectiveRules()
	unstopped := where(unwanted, func(c command) bool { return !ruling.stops(c) })
	for _, layer := range slices.Backward(ruling) {
		if rules, which := blame(layer, allow, unstopped, len(unwanted)); rules != "" {
			findings = append(findings, warning(layer, "broad-allow",
				fmt.Sprintf("%s in permissions.allow lets a session run, unprompted, commands that should ask%s.", rules, which),
				"remove it from permissions.allow, or narrow it so that it does not match the probe"))
		}
	}
	return findings
}

// blame returns, as text for a finding, the rules in one of a layer's lists that cover any of the cases.
// If they cover fewer cases than askedAbout, the second result names those cases.
func blame(layer tool.Layer, list ruleList, cases []command, askedAbout int) (rules, which string) {
	matched := list.matching(stringsIn(layer.Get(list.key())), cases...)
	var names []string
	for _, c := range cases {
		if list.matching(matched, c) != nil {
			names = append(names, c.Name)
		}
	}
	if len(names) < askedAbout {
		which = " (" + firstFew(names, ", ") + ")"
	}
	for i, rule := range matched {
		matched[i] = quote(rule)
	}
	return firstFew(matched, ", "), which
}
