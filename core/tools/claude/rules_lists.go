package claude

import (
	"slices"

	"agentrelay.invalid/relay/core/tools/tool"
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

// covers reports whether that list, in any of the layers, has a rule for any of the commands.
func (all layers) covers(list ruleList, commands ...command) bool {
	return list.matching(all.union(list.key()), commands...) != nil
}

// stops reports whether an ask or deny rule covers any of the commands.
func (all layers) stops(commands ...command) bool {
	return all.covers(ask, commands...) || all.covers(deny, commands...)
}

// managedRulesOnly reports whether only an administrator's rules count, and returns the layer that says so.
func (all layers) managedRulesOnly() (tool.Layer, bool) {
	lock := all.only(tool.Managed).strongest("allowManagedPermissionRulesOnly")
	return lock, lock.IsTrue()
}

// withEffectiveRules returns the layers whose permission rules count.
func (all layers) withEffectiveRules() layers {
	if _, locked := all.managedRulesOnly(); locked {
		return all.only(tool.Managed)
	}
	return all
}
