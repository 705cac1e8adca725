package diagnose

import (
	"fmt"

	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/tools/claude/bashrule"
)

// caseSet has one bit for each case, by its place in the list.
type caseSet uint32

// match is a rule that covers some of the cases.
type match struct {
	rule  string
	cases caseSet
}

type matches []match

// ruleSet is the few rules of a file that concern the probe.
type ruleSet struct{ allow, ask, deny matches }

// withRules returns the source with its rules matched against the cases.
func (c *Checker) withRules(s source) source {
	find := func(list string, covers func(bashrule.Rule, bashrule.Command) bool) (found matches) {
		for _, text := range texts(s.get("permissions." + list)) {
			m, rule := match{rule: text}, bashrule.Parse(text)
			for i := range c.cases {
				if covers(rule, c.cases[i].parsed) {
					m.cases |= 1 << i
				}
			}
			if m.cases != 0 {
				found = append(found, m)
			}
		}
		return found
	}
	s.rules = ruleSet{find("allow", bashrule.Rule.Allows), find("ask", bashrule.Rule.Stops), find("deny", bashrule.Rule.Stops)}
	return s
}

// within returns the rules that cover any of the wanted cases, and which of those they cover.
func (ms matches) within(wanted caseSet) (rules []string, covered caseSet) {
	for _, m := range ms {
		if m.cases&wanted != 0 {
			rules, covered = append(rules, quote(m.rule)), covered|m.cases&wanted
		}
	}
	return rules, covered
}

// ruling returns the sources whose permission rules count.
func (st stack) ruling() stack {
	if _, locked := st.only(managed).isOn("allowManagedPermissionRulesOnly"); locked {
		return st.only(managed)
	}
	return st
}

// coverage returns the cases that some rule allows, and those that some rule stops.
func (st stack) coverage() (allowed, stopped caseSet) {
	union := func(ms matches) (set caseSet) {
		for _, m := range ms {
			set |= m.cases
		}
		return set
	}
	for _, s := range st.ruling() {
		allowed |= union(s.rules.allow)
		stopped |= union(s.rules.ask) | union(s.rules.deny)
	}
	return allowed, stopped
}

// stopped reports what keeps the wanted cases from running unprompted, our rules being in place.
func (c *Checker) stopped(sources stack, wanted caseSet) []finding.Finding {
	var findings []finding.Finding
	allowed, _ := sources.coverage()
	if s, locked := sources.only(managed).isOn("allowManagedPermissionRulesOnly"); locked && wanted&^allowed != 0 {
		findings = append(findings, s.fault("managed-rules-only",
			`"allowManagedPermissionRulesOnly" is on, so Claude Code ignores our rules and asks.`,
			"add our rules to the managed settings (`relay init --dry-run` shows them)"))
	}
	for _, s := range sources.ruling() {
		report := func(list, effect string, ms matches) {
			if rules, covered := ms.within(wanted); covered != 0 {
				findings = append(findings, s.fault(list+"-rule",
					fmt.Sprintf("%s in permissions.%s beats our allow rules, so Claude %s%s.", firstFew(rules, ", "), list, effect, c.which(covered, wanted)),
					"remove it from permissions."+list+", or narrow it so that it does not match the probe"))
			}
		}
		report("deny", "refuses", s.rules.deny)
		report("ask", "asks first", s.rules.ask)
	}
	return findings
}

// letThrough reports the allow rules that run any of the unwanted cases unprompted.
func (c *Checker) letThrough(sources stack, unwanted caseSet) []finding.Finding {
	var findings []finding.Finding
	_, stopped := sources.coverage()
	for _, s := range sources.ruling() {
		if rules, covered := s.rules.allow.within(unwanted &^ stopped); covered != 0 {
			findings = append(findings, s.warning("broad-allow",
				fmt.Sprintf("%s in permissions.allow lets a session run, unprompted, commands that should ask%s.", firstFew(rules, ", "), c.which(covered, unwanted)),
				"remove it from permissions.allow, or narrow it so that it does not match the probe"))
		}
	}
	return findings
}

func (c *Checker) casesWhere(test func(command) bool) (set caseSet) {
	for i, t := range c.cases {
		if test(t) {
			set |= 1 << i
		}
	}
	return set
}

// which names the cases in set, unless they are all that were asked about.
func (c *Checker) which(set, all caseSet) string {
	if set == all {
		return ""
	}
	var names []string
	for i, t := range c.cases {
		if set&(1<<i) != 0 {
			names = append(names, t.Name)
		}
	}
	return " (" + firstFew(names, ", ") + ")"
}
