package claude

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/files/jsonfile"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// The codes of the warnings that our reply hook allows nothing.
const (
	codeOtherShellHook = "other-shell-hook"
	codeDevicePolicy   = "device-policy"
)

// hookYields reports whether our reply hook must allow nothing in a session, with a warning that says why.
// Its allow would cover whatever another hook rewrote the command to, and could beat a rule that we cannot see.
func (s sessionSettings) hookYields(replyHook string) (_ problem.Finding, yields bool) {
	const effect = "allows none, and long or oddly spaced replies ask."
	if file, found := slices.Concat(s.layers, serverPolicy(s.login)).otherHook(replyHook, s.login, beforeTool); found {
		return warning(file, codeOtherShellHook, "A PreToolUse hook of yours or of a plugin may rewrite shell commands, so ours "+effect,
			`leave Bash out of that hook's "matcher", or disable the plugin, if you can do without it`), true
	}
	if path, found := s.definitionWithShellHook(); found {
		return warning(tool.Layer{Path: path}, codeOtherShellHook, "A PreToolUse hook of this skill, command or agent may rewrite shell commands, so ours "+effect,
			`leave Bash out of that hook's "matcher", if you can do without it`), true
	}
	if path := devicePolicy(s.host); path != "" {
		return problem.Finding{
			Level: problem.Warning, Code: codeDevicePolicy, Path: path,
			Cause: "relay cannot read this policy, which may deny some of its commands. So our hook " + effect,
			Hint:  "Run /permissions in Claude Code to see the policy's rules.",
		}, true
	}
	return problem.Finding{}, false
}

func isHookYielding(found problem.Finding) bool {
	return found.Code == codeOtherShellHook || found.Code == codeDevicePolicy
}

// checkHooks reports the settings that keep our hooks from running.
func checkHooks(all layers, withReplyHook bool) []problem.Finding {
	effect := ", so our hook does not run: sessions still get messages, but are not told their name or how to write first."
	if withReplyHook {
		effect = ", so our hooks do not run: sessions are not told their name, and long or oddly spaced replies ask."
	}
	var findings []problem.Finding
	// The file that a repository shares can turn hooks off, but not on again.
	deciding := slices.DeleteFunc(slices.Clone(all), func(layer tool.Layer) bool {
		return layer.Scope == tool.Project && filepath.Base(layer.Path) == "settings.json" && layer.At("disableAllHooks").IsFalse()
	})
	if off := deciding.strongest("disableAllHooks"); off.IsTrue() {
		findings = append(findings, fault(off, "hooks-disabled", `"disableAllHooks" is on`+effect, `remove "disableAllHooks"`))
	}
	policy := all.only(tool.Managed)
	if lock := policy.strongest("allowManagedHooksOnly"); lock.IsTrue() {
		findings = append(findings, fault(lock, "managed-hooks-only", `"allowManagedHooksOnly" is on`+effect, "turn it off"))
	}
	for _, layer := range slices.Backward(policy) {
		locks := layer.At("strictPluginOnlyCustomization")
		if locks.IsTrue() || slices.Contains(stringsIn(locks.Result), "hooks") {
			return append(findings, fault(layer, "plugin-hooks-only", `"strictPluginOnlyCustomization" covers hooks`+effect, `leave "hooks" out of it`))
		}
		if locks.IsFalse() {
			break // lists add up across files, but a stronger false ends them
		}
	}
	return findings
}

// checkHookEntries reports a wanted hook whose command is there, in an entry that keeps it from
// doing its job. Setup never rewrites an entry, so the person has to correct it.
func checkHookEntries(slots []jsonfile.Slot, path string, text []byte) (findings problem.Findings) {
	for _, slot := range slots {
		flaws := flawsOfEntries(text, slot)
		if len(flaws) == 0 || slices.Contains(flaws, "") {
			continue
		}
		effect := "a new session may not be told its name"
		switch slot.Path {
		case replyHooksPath:
			effect = "long replies may ask, and one with a glob may not"
		case fyiHooksPath:
			effect = "a message sent with --fyi may come late"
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
