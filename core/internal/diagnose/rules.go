package diagnose

import (
	"fmt"

	"agentrelay.invalid/relay/core/internal/bashrule"
	"agentrelay.invalid/relay/core/internal/finding"
)

// trialSet has one bit for each trial, by its place in the list.
type trialSet uint32

// match is a rule that covers some of the trials.
type match struct {
	rule   string
	trials trialSet
}

type matches []match

// ruleSet is the few rules of a file that concern the probe.
type ruleSet struct{ allow, ask, deny matches }

// withRules returns the source with its rules matched against the trials.
func (c *Checker) withRules(s source) source {
	find := func(list string, covers func(bashrule.Rule, bashrule.Command) bool) (found matches) {
		for _, text := range texts(s.get("permissions." + list)) {
			m, rule := match{rule: text}, bashrule.Parse(text)
			for i := range c.trials {
				if covers(rule, c.trials[i].parsed) {
					m.trials |= 1 << i
				}
			}
			if m.trials != 0 {
				found = append(found, m)
			}
		}
		return found
	}
	s.rules = ruleSet{find("allow", bashrule.Rule.Allows), find("ask", bashrule.Rule.Stops), find("deny", bashrule.Rule.Stops)}
	return s
}

// within returns the rules that cover any of the wanted trials, and which of those they cover.
func (ms matches) within(wanted trialSet) (rules []string, covered trialSet) {
	for _, m := range ms {
		if m.trials&wanted != 0 {
			rules, covered = append(rules, quote(m.rule)), covered|m.trials&wanted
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

// coverage returns the trials that some rule allows, and those that some rule stops.
func (st stack) coverage() (allowed, stopped trialSet) {
	union := func(ms matches) (set trialSet) {
		for _, m := range ms {
			set |= m.trials
		}
		return set
	}
	for _, s := range st.ruling() {
		allowed |= union(s.rules.allow)
		stopped |= union(s.rules.ask) | union(s.rules.deny)
	}
	return allowed, stopped
}

// stopped reports what keeps the wanted trials from running unprompted, our rules being in place.
func (c *Checker) stopped(sources stack, wanted trialSet) []finding.Finding {
	var findings []finding.Finding
	allowed, _ := sources.coverage()
	if s, locked := sources.only(managed).isOn("allowManagedPermissionRulesOnly"); locked && wanted&^allowed != 0 {
		findings = append(findings, s.fault("managed-rules-only",
			`"allowManagedPermissionRulesOnly" is on, so Claude Code ignores our rules and asks.`,
			"add the five rules to the managed settings (`relay init --dry-run` shows them)"))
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

// letThrough reports the allow rules that run any of the unwanted trials unprompted.
func (c *Checker) letThrough(sources stack, unwanted trialSet) []finding.Finding {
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

func (c *Checker) trialsWhere(test func(command) bool) (set trialSet) {
	for i, t := range c.trials {
		if test(t) {
			set |= 1 << i
		}
	}
	return set
}

// which names the trials in set, unless they are all that were asked about.
func (c *Checker) which(set, all trialSet) string {
	if set == all {
		return ""
	}
	var names []string
	for i, t := range c.trials {
		if set&(1<<i) != 0 {
			names = append(names, t.Name)
		}
	}
	return " (" + firstFew(names, ", ") + ")"
}
