package qwen

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// checkFolder returns what would defeat the setup, for a session in the host's working folder.
func checkFolder(h host.Host, s grant.Speller, folder string, installed ownfile.OnDisk) []problem.Finding {
	own := readSettings(h, folder)
	findings := slices.Concat(tool.RulesWithheld(title, s), checkHooks(own, folder, installed), checkShell(own, respell(s)))
	if path := unsafeRulesIn(own, s); path != "" {
		findings = append(findings, unsafeRules(path))
	}
	if closed := inboxObstacle(own); closed.Cause != "" {
		findings.Fault("inbox-closed", "", "Messages do not reach a session: "+closed.Cause+".", closed.Hint)
	}
	return findings
}

func unsafeRules(path string) problem.Finding {
	return problem.Drift("rules-unsafe", path, "relay's rules under "+allowRules+" are unsafe: where its hook is off, they run a $(…) or a redirection unasked.")
}

const removeSetting = "Remove that setting, then restart the session."

// checkHooks returns what keeps our hooks from running.
func checkHooks(own tool.Layers, folder string, installed ownfile.OnDisk) (faults problem.Findings) {
	if installed.Author == ownfile.Person && !hasReplyHook(installed.Text) {
		faults.Fault("hook-missing", installed.Path, "The extension no longer has the hook that allows relay's commands, so each one asks.", ownfile.RestoreOurs)
	}
	if disablesExtension(folder) {
		faults.Fault("extension-disabled", installed.Path, "The extension is disabled, in some projects or all, and sessions there get no messages.",
			"Run `qwen extensions enable "+extensionName+"`.")
	}
	if off := own.Strongest("disableAllHooks"); off.Bool() {
		faults.Fault("hooks-disabled", off.Path, "disableAllHooks is on, so sessions get no messages.", removeSetting)
	}
	if sandbox := withoutProject(own).Strongest("tools.executionSandbox"); sandbox.Exists() {
		faults.Fault("hooks-disabled", sandbox.Path, "tools.executionSandbox turns all hooks off, so sessions get no messages.", removeSetting)
	}
	if sandbox := own.Strongest("tools.sandbox"); sandbox.Exists() && !slices.Contains([]string{"", "0", "false"}, sandbox.String()) {
		faults.Warn("sandbox-on", sandbox.Path, writtenName(own, sandbox.Path, "tools.sandbox")+" is on. A session in a container cannot reach the relay.", "Try a session with `relay send NAME ping --wait`.")
	}
	return faults
}

// checkShell returns what keeps a session from reading or replying unasked.
func checkShell(all tool.Layers, s grant.Speller) (faults problem.Findings) {
	const noShell = ", so a session cannot read or answer a message."
	ours := s.Examples()
	for _, key := range []string{denyRules, legacyDenyRules} {
		if rule, found := ruleCovering(all, key, ours...); found {
			faults.Fault("shell-denied", rule.Path, writtenName(all, rule.Path, key)+" has "+rule.Str+", which denies commands that a session needs for its messages.", "Narrow or remove that rule, then restart the session.")
		}
	}
	if rule, found := ruleCovering(all, askRules, ours...); found {
		faults.Warn("shell-asks", rule.Path, askRules+" has "+rule.Str+", so commands that a session needs for its messages ask.", "Narrow or remove that rule, unless you want those prompts.")
	}
	namesShell := func(entry gjson.Result) bool {
		_, aboutShell := shellPattern(entry.Str)
		return aboutShell
	}
	if core := all.Strongest("tools.core"); len(core.Array()) > 0 && !slices.ContainsFunc(core.Array(), namesShell) {
		faults.Fault("shell-denied", core.Path, writtenName(all, core.Path, "tools.core")+" leaves out "+shellTool+noShell, "Add it to that list, then restart the session.")
	}
	for _, file := range all {
		if slices.Contains(listIn(file, "tools.disabled"), shellTool) {
			faults.Fault("shell-denied", file.Path, "tools.disabled has "+shellTool+noShell, "Take it out of that list, then restart the session.")
		}
	}
	if mode := all.Strongest("tools.approvalMode"); approvalMode(mode.Str) == planMode {
		faults.Warn("shell-asks", mode.Path, writtenName(all, mode.Path, "tools.approvalMode")+" is plan, in which reading or answering a message asks.", "Leave plan mode in a session that should answer by itself.")
	}
	return faults
}

// disablesExtension reads the file that `qwen extensions disable` writes.
func disablesExtension(folder string) bool {
	state := settingsFormat.Read(filepath.Join(folder, "extension-store", "state.json")) // Qwen Code starts afresh without it
	policy := state.Get(`extensions.@values.#(name=="` + extensionName + `")`)
	marks := slices.Concat(policy.Get("defaultActivation").Array(), policy.Get("workspaceOverrides.@values").Array(), policy.Get("legacyPathRules").Array())
	return slices.ContainsFunc(marks, func(mark gjson.Result) bool { return mark.Str == "disabled" || strings.HasPrefix(mark.Str, "!") })
}

func hasReplyHook(manifest []byte) bool {
	return gjson.ValidBytes(manifest) && strings.Contains(gjson.GetBytes(manifest, "hooks."+beforePrompt).Raw, verbReplyHook)
}

// inboxObstacle says what keeps messages from a session. A project can only be stricter.
func inboxObstacle(all tool.Layers) (found tool.Obstacle) {
	const messaging, inbound = "agents.crossSessionMessaging", "agents.crossSessionInbound"
	for _, files := range []tool.Layers{withoutProject(all), all.Only(tool.Project)} {
		if on := files.Strongest(messaging); on.Exists() && !on.Bool() {
			return tool.Obstacle{Refuses: true, Cause: messaging + " is false in " + on.Path, Hint: removeSetting}
		}
		if policy := files.Strongest(inbound); policy.Exists() && policy.Str != "accept" && !found.Refuses {
			found = tool.Obstacle{Refuses: policy.Str == "refuse", Cause: "see " + inbound + " in " + policy.Path, Hint: removeSetting}
		}
	}
	return found
}
