package claude

import (
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/internal/finding"
)

// checkHookEntries reports a wanted hook whose command is there, in an entry that keeps it from
// doing its job. Setup never rewrites an entry, so the cure is the person's.
func (p *planner) checkHookEntries(f *file, text []byte) (findings []finding.Finding) {
	for _, command := range p.want.hooks {
		flaws := flawsOfEntries(text, command, p.want.replyCondition)
		if len(flaws) == 0 || slices.Contains(flaws, "") {
			continue
		}
		found := finding.Finding{
			Level: finding.Fault, Code: "hook-altered", Path: f.path(),
			Cause: `The SessionStart hook's "` + flaws[0] + `" has been changed, so a new session may not be told its name.`,
			Fix:   "Undo that edit. Or delete the hook from the file, then run `relay init --yes`.",
		}
		if isReplyHook(command) {
			found.Code = "reply-hook-altered"
			found.Cause = `The reply hook's "` + flaws[0] + `" has been changed, so long or oddly spaced replies may ask.`
		}
		findings = append(findings, found)
	}
	return findings
}

// flawsOfEntries returns, for each entry that runs a command, the key at fault or "".
func flawsOfEntries(text []byte, command, replyCondition string) (flaws []string) {
	subject, condition := "startup", ""
	if isReplyHook(command) {
		subject, condition = "Bash", replyCondition
	}
	for _, group := range gjson.GetBytes(text, listFor(command)).Array() {
		for _, hook := range group.Get("hooks").Array() {
			if hook.Get("command").Str == command {
				flaws = append(flaws, flawOf(group, hook, subject, condition))
			}
		}
	}
	return flaws
}

func flawOf(group, hook gjson.Result, subject, condition string) string {
	switch {
	case !matcherCovers(group.Get("matcher").Str, subject):
		return "matcher"
	case hook.Get("type").Str != "command":
		return "type"
	case !slices.Contains([]string{"", condition}, hook.Get("if").Str):
		return "if"
	case hook.Get("async").Bool():
		return "async"
	}
	return ""
}

func matcherCovers(matcher, subject string) bool {
	if matcher == "" || matcher == "*" {
		return true
	}
	covers, _ := regexp.MatchString("^(?:"+matcher+")$", subject) // a bad pattern covers nothing
	return covers
}
