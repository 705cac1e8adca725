package opencode

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/match"
)

const (
	allow = "allow"
	deny  = "deny"
)

// rule is one permission rule. Of those that match a command, the last decides.
type rule struct {
	tool, pattern, action string
	path, setting, fix    string // for a finding
}

// shellRules returns the rules that an agent's commands go by.
func (c config) shellRules(agent string) []rule {
	var general, agents []rule
	for _, d := range c.documents {
		general = c.add(general, d, "")
		for _, list := range []string{"mode", "agent", "agents"} {
			agents = c.add(agents, document{d.Get(list).Get(gjson.Escape(agent)), d.path}, list+"."+agent+".")
		}
	}
	for _, folder := range c.folders {
		for _, path := range AgentFiles(folder, agent) {
			agents = c.add(agents, readAgent(path), "")
		}
	}
	return slices.DeleteFunc(append(general, agents...), func(r rule) bool {
		if c.version2 {
			return r.tool != "bash" && !matches(r.tool, "shell")
		}
		return !matches(r.tool, "bash")
	})
}

// add adds a stronger document's rules. The prefix leads to the document in its file. Version 1
// merges them as objects, so a key keeps its first place.
func (c config) add(rules []rule, d document, prefix string) []rule {
	stronger := keyedRules(d, prefix)
	if c.version2 {
		return slices.Concat(rules, stronger, listedRules(d, prefix, "permissions"))
	}
	for _, next := range stronger {
		at := len(rules)
		for i, r := range rules {
			if r.tool == next.tool {
				at = i + 1
			}
		}
		if same := slices.IndexFunc(rules, func(r rule) bool { return r.tool == next.tool && r.pattern == next.pattern }); same >= 0 {
			rules[same] = next
		} else {
			rules = slices.Insert(rules, at, next)
		}
	}
	return rules
}

// keyedRules reads rules as version 1 spells them, which version 2 reads too.
func keyedRules(d document, prefix string) (rules []rule) {
	for tool, enabled := range d.Get("tools").ForEach {
		action := map[gjson.Type]string{gjson.True: allow, gjson.False: deny}[enabled.Type]
		rules = append(rules, rule{tool.Str, "*", action, d.path, prefix + "tools." + tool.Str, "Remove that setting."})
	}
	permission := d.Get("permission")
	if permission.Type == gjson.String {
		return append(rules, rule{"*", "*", permission.Str, d.path, prefix + "permission", ""})
	}
	for tool, value := range permission.ForEach {
		setting := prefix + "permission." + tool.Str
		if value.Type == gjson.String {
			rules = append(rules, rule{tool.Str, "*", value.Str, d.path, setting, ""})
			continue
		}
		for pattern, action := range value.ForEach {
			if action.Type == gjson.String {
				rules = append(rules, rule{tool.Str, pattern.Str, action.Str, d.path, fmt.Sprintf("%s %q", setting, pattern.Str), ""})
			}
		}
	}
	return rules
}

// listedRules reads a list of rules as version 2 spells them.
func listedRules(d document, prefix, list string) (rules []rule) {
	for _, entry := range d.Get(list).Array() {
		tool, pattern := entry.Get("action").Str, entry.Get("resource").Str
		rules = append(rules, rule{tool, pattern, entry.Get("effect").Str, d.path, fmt.Sprintf("%s%s %q on %q", prefix, list, tool, pattern), ""})
	}
	return rules
}

// policies returns version 2's policies for one action.
func (c config) policies(action string) (rules []rule) {
	for _, d := range slices.Backward(c.documents) { // a project cannot lift the person's policy
		rules = append(rules, listedRules(d, "", "policies")...)
	}
	for i := range rules {
		rules[i].fix = "Narrow that policy, or remove it."
	}
	return slices.DeleteFunc(rules, func(r rule) bool { return r.tool != action })
}

// lastMatch returns the rule that decides, or the zero rule.
func lastMatch(rules []rule, text string) rule {
	for _, r := range slices.Backward(rules) {
		if matches(r.pattern, text) {
			return r
		}
	}
	return rule{}
}

// matches goes by OpenCode's patterns, in which a backslash is a slash and a closing " *" may match nothing.
func matches(pattern, text string) bool {
	pattern, text = strings.ReplaceAll(pattern, `\`, "/"), strings.ReplaceAll(text, `\`, "/")
	return match.Match(text, pattern) || match.Match(text, strings.TrimSuffix(pattern, " *"))
}
