package qwen

import (
	"regexp"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/lazy"
	"agentrelay.invalid/relay/core/tools/tool"
)

// shellPattern returns what stands in the parentheses of a rule about the shell.
func shellPattern(rule string) (pattern string, aboutShell bool) {
	name, pattern, _ := strings.Cut(strings.TrimSpace(rule), "(")
	aboutShell = slices.Contains([]string{"Bash", "Shell", "ShellTool", shellTool}, strings.TrimSpace(name))
	return strings.TrimSuffix(pattern, ")"), aboutShell
}

func coversWholeShell(rule string) bool {
	pattern, aboutShell := shellPattern(rule)
	return aboutShell && strings.Trim(pattern, "*: ") == ""
}

var (
	withoutQuotes = strings.NewReplacer(`'`, "", `"`, "", `\`, "")
	// wildcard also takes in a variable, which Qwen Code fills in as it reads its settings.
	wildcard = lazy.Regexp(`(?:[ :]?\*|\$\w+|\$\{[^}]*\})`)
)

// covers reports whether a rule matches one simple command. It disregards quotes and spacing, so
// it is true of all that Qwen Code would match, and of a little more.
func covers(rule, command string) bool {
	pattern, aboutShell := shellPattern(rule)
	if !aboutShell || pattern == "" {
		return aboutShell
	}
	simplified := func(text string) string { return strings.Join(strings.Fields(withoutQuotes.Replace(text)), " ") }
	literals := wildcard().Split(simplified(pattern), -1)
	if command = simplified(command); !strings.HasPrefix(command, literals[0]) { // this spares a hook most compiling
		return false
	}
	for i, literal := range literals {
		literals[i] = regexp.QuoteMeta(literal)
	}
	matches, err := regexp.MatchString("^"+strings.Join(literals, ".*")+"( |$)", command)
	return matches || err != nil
}

// isOurs reports whether an ask rule is one that setup writes, on this machine or another that shares the file.
func isOurs(rule string) bool {
	speller, exact := grant.ParseRule(rule, "~")
	return exact && speller.ShellAlias
}

// ruleCovering returns the first of the person's rules in a list that matches any of the commands.
func ruleCovering(all tool.Layers, key string, commands ...string) (rule tool.Layer, found bool) {
	for _, rule := range all.Union(key) {
		matches := slices.ContainsFunc(commands, func(command string) bool { return covers(rule.Str, command) })
		if matches && (key != askRules || rule.Scope != tool.User || !isOurs(rule.Str)) {
			return rule, true
		}
	}
	return tool.Layer{}, false
}

// mayObject reports whether a rule of the person's may be against a command that has reached a prompt. Qwen Code has
// applied the deny rules by then, but not to what the command's escapes stand for. A file that cannot be read may hold any rule.
func mayObject(all tool.Layers, command string) bool {
	keys, unescaped := []string{askRules}, unescape(command)
	if unescaped != command {
		keys = append(keys, denyRules, legacyDenyRules)
	}
	hasRule := func(key string) bool {
		_, found := ruleCovering(all, key, command, unescaped)
		return found
	}
	return slices.ContainsFunc(keys, hasRule) || len(all.Unreadable()) > 0
}

// unsafeRulesIn returns the user's file if it has one of our rules under allow, and no ask rule overrides that.
func unsafeRulesIn(all tool.Layers, s grant.Speller) (path string) {
	for _, file := range all.Only(tool.User) {
		for _, ours := range ourRules(s) {
			hasPattern := func(rule string) bool { return grant.Rule{Text: rule}.Pattern() == ours.Pattern() }
			if slices.ContainsFunc(listIn(file, allowRules), hasPattern) && !slices.ContainsFunc(listIn(file, askRules), hasPattern) {
				return file.Path
			}
		}
	}
	return ""
}

// ourRules returns the ask rules that setup writes. They name the shell by an alias, so that the hook
// can tell them from a person's own Bash(…) rule about the same command, which must still ask.
func ourRules(s grant.Speller) []grant.Rule {
	s.Unquoted, s.ShellAlias = true, true
	all, _ := respell(s).Rules() // checkFolder says why there are none
	return all
}

func ruleTexts(s grant.Speller) (texts []string) {
	for _, rule := range ourRules(s) {
		texts = append(texts, rule.Text)
	}
	return texts
}
