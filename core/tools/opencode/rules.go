package opencode

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/match"

	"agentrelay.invalid/relay/core/tools/tool"
)

// decision is what a rule does with a command that it matches. The third value is "ask".
type decision string

const (
	allow decision = "allow"
	deny  decision = "deny"
)

// rule is one permission rule. Of those that match a command, the last decides.
type rule struct {
	tool, pattern       string
	action              decision
	path, setting, hint string // for a finding
}

// shellRules returns the rules that an agent's commands go by.
func (c config) shellRules(agent string) []rule {
	var general, agents []rule
	for _, layer := range c.layers {
		general = c.add(general, layer, "")
		for _, list := range []string{"mode", "agent", "agents"} {
			agents = c.add(agents, layer.At(list).At(gjson.Escape(agent)), list+"."+agent+".")
		}
	}
	for _, folder := range c.folders {
		for _, path := range agentFiles(folder, agent) {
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

// add adds a stronger layer's rules. The prefix is the layer's own key in its file, if it has one.
// Version 1 merges them as objects, so a key keeps its first place.
func (c config) add(rules []rule, layer tool.Layer, prefix string) []rule {
	stronger := keyedRules(layer, prefix)
	if c.version2 {
		return slices.Concat(rules, stronger, listedRules(layer, prefix, "permissions"))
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
func keyedRules(layer tool.Layer, prefix string) (rules []rule) {
	for name, enabled := range layer.Get("tools").ForEach {
		action := map[gjson.Type]decision{gjson.True: allow, gjson.False: deny}[enabled.Type]
		rules = append(rules, rule{name.Str, "*", action, layer.Path, prefix + "tools." + name.Str, "Remove that setting."})
	}
	permission := layer.Get("permission")
	if permission.Type == gjson.String {
		return append(rules, rule{"*", "*", decision(permission.Str), layer.Path, prefix + "permission", ""})
	}
	for name, value := range permission.ForEach {
		setting := prefix + "permission." + name.Str
		if value.Type == gjson.String {
			rules = append(rules, rule{name.Str, "*", decision(value.Str), layer.Path, setting, ""})
			continue
		}
		for pattern, action := range value.ForEach {
			if action.Type == gjson.String {
				rules = append(rules, rule{name.Str, pattern.Str, decision(action.Str), layer.Path, fmt.Sprintf("%s %q", setting, pattern.Str), ""})
			}
		}
	}
	return rules
}

// listedRules reads a list of rules as version 2 spells them.
func listedRules(layer tool.Layer, prefix, list string) (rules []rule) {
	for _, entry := range layer.Get(list).Array() {
		name, pattern := entry.Get("action").Str, entry.Get("resource").Str
		rules = append(rules, rule{name, pattern, decision(entry.Get("effect").Str), layer.Path, fmt.Sprintf("%s%s %q on %q", prefix, list, name, pattern), ""})
	}
	return rules
}

// policies returns version 2's policies for one action.
func (c config) policies(action string) (rules []rule) {
	for _, layer := range slices.Backward(c.layers) { // a project cannot lift the person's policy
		rules = append(rules, listedRules(layer, "", "policies")...)
	}
	for i := range rules {
		rules[i].hint = "Narrow that policy, or remove it."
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
