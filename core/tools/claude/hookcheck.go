package claude

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/files/jsonfile"
	"agentrelay.invalid/relay/core/sys/problem"
)

// checkHookEntries reports a wanted hook whose command is there, in an entry that keeps it from
// doing its job. Setup never rewrites an entry, so the cure is the person's.
func checkHookEntries(slots []jsonfile.Slot, path string, text []byte) (findings problem.Findings) {
	for _, slot := range slots {
		flaws := flawsOfEntries(text, slot)
		if len(flaws) == 0 || slices.Contains(flaws, "") {
			continue
		}
		effect := "a new session may not be told its name"
		if slot.Path == replyHooksPath {
			effect = "long replies may ask, and one with a glob may not"
		}
		cause := fmt.Sprintf("The %s's %q has been changed or is from an earlier release, so %s.", slot.Noun, flaws[0], effect)
		findings.Fault(slot.Code+"-altered", path, cause, "Undo that edit. Or delete the hook from the file, then run `relay init --yes`.")
	}
	return findings
}

// flawsOfEntries returns, for each entry that runs a slot's command, the key at fault or "".
func flawsOfEntries(text []byte, slot jsonfile.Slot) (flaws []string) {
	for _, group := range gjson.GetBytes(text, slot.Path).Array() {
		for _, hook := range group.Get("hooks").Array() {
			if slices.Contains(slot.Want, hook.Get("command").Str) {
				flaws = append(flaws, flawOf(group, hook, cmp.Or(slot.Matcher, "startup"), slot.If))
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
