package claude

import (
	"fmt"
	"slices"

	"agentrelay.invalid/relay/core/sys/problem"
)

// ruleList is one of the lists under "permissions".
type ruleList string

const (
	allow ruleList = "allow"
	ask   ruleList = "ask"
	deny  ruleList = "deny"
)

func (l ruleList) key() string { return "permissions." + string(l) }

// matching returns those of the list's rules that cover any of the commands.
func (l ruleList) matching(rules []string, commands ...command) (matched []string) {
	covers := BashRule.Stops
	if l == allow {
		covers = BashRule.Allows
	}
	for _, text := range rules {
		rule := ParseBashRule(text)
		if slices.ContainsFunc(commands, func(c command) bool { return covers(rule, c.parsed) }) {
			matched = append(matched, text)
		}
	}
	return matched
}

// covers reports whether that list, in any of the sources, has a rule for any of the commands.
func (st stack) covers(list ruleList, commands ...command) bool {
	return list.matching(st.gather(list.key()), commands...) != nil
}

func (st stack) stops(commands ...command) bool {
	return st.covers(ask, commands...) || st.covers(deny, commands...)
}

// lock returns the source that lets only an administrator's rules count.
func (st stack) lock() (source, bool) {
	return st.only(managed).isOn("allowManagedPermissionRulesOnly")
}

// ruling returns the sources whose permission rules count.
func (st stack) ruling() stack {
	if _, locked := st.lock(); locked {
		return st.only(managed)
	}
	return st
}

// stopped reports what keeps the wanted cases from running unprompted, our rules being in place.
func stopped(sources stack, wanted ...command) (findings []problem.Finding) {
	ruling := sources.ruling()
	lacksRule := func(c command) bool { return !ruling.covers(allow, c) }
	if s, locked := sources.lock(); locked && slices.ContainsFunc(wanted, lacksRule) {
		findings = append(findings, s.fault("managed-rules-only",
			`"allowManagedPermissionRulesOnly" is on, so Claude Code ignores our rules and asks.`,
			"add our rules to the managed settings (`relay init --dry-run` shows them)"))
	}
	for _, s := range ruling {
		report := func(list ruleList, effect string) {
			if rules, which := s.blame(list, wanted, len(wanted)); rules != "" {
				findings = append(findings, s.fault(string(list)+"-rule",
					fmt.Sprintf("%s in %s beats our allow rules, so Claude %s%s.", rules, list.key(), effect, which),
					"remove it from "+list.key()+", or narrow it so that it does not match the probe"))
			}
		}
		report(deny, "refuses")
		report(ask, "asks first")
	}
	return findings
}

// letThrough reports the allow rules that run any of the unwanted cases unprompted.
func letThrough(sources stack, unwanted ...command) (findings []problem.Finding) {
	ruling := sources.ruling()
	unstopped := where(unwanted, func(c command) bool { return !ruling.stops(c) })
	for _, s := range ruling {
		if rules, which := s.blame(allow, unstopped, len(unwanted)); rules != "" {
			findings = append(findings, s.warning("broad-allow",
				fmt.Sprintf("%s in permissions.allow lets a session run, unprompted, commands that should ask%s.", rules, which),
				"remove it from permissions.allow, or narrow it so that it does not match the probe"))
		}
	}
	return findings
}

// blame shows the rules in one of a file's lists that cover any of the cases. It also names the
// cases that they cover, unless those are all that were asked about.
func (s source) blame(list ruleList, cases []command, askedAbout int) (rules, which string) {
	matched := list.matching(texts(s.get(list.key())), cases...)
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
