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

// diagnose returns what would defeat the setup, for a session in the host's working folder.
func diagnose(h host.Host, s grant.Speller, folder string, installed ownfile.Copy) []problem.Finding {
	own := loadSettings(h, folder)
	findings := slices.Concat(tool.RulesWithheld(title, s), hookFaults(own, folder, installed), own.shellFaults(plain(s)))
	if path := own.unsafeRulesIn(s); path != "" {
		findings = append(findings, unsafeRules(path))
	}
	if closed := own.inboxObstacle(); closed.Cause != "" {
		findings.Fault("inbox-closed", "", "Messages do not reach a session: "+closed.Cause+".", closed.Hint)
	}
	return findings
}

func unsafeRules(path string) problem.Finding {
	return problem.Drift("rules-unsafe", path, "relay's rules under "+allowRules+" are unsafe: where its hook is off, they run a $(…) or a redirection unasked.")
}

const removeSetting = "Remove that setting, then restart the session."

// hookFaults returns what keeps our hooks from running.
func hookFaults(own settings, folder string, installed ownfile.Copy) (faults problem.Findings) {
	if installed.Author == ownfile.Person && !hasReplyHook(installed.Text) {
		faults.Fault("hook-missing", installed.Path, "The extension no longer has the hook that allows relay's commands, so each one asks.", ownfile.RestoreOurs)
	}
	if disablesExtension(folder) {
		faults.Fault("extension-disabled", installed.Path, "The extension is disabled, in some projects or all, and sessions there get no messages.",
			"Run `qwen extensions enable "+extensionName+"`.")
	}
	if off, path := own.setting("disableAllHooks"); off.Bool() {
		faults.Fault("hooks-disabled", path, "disableAllHooks is on, so sessions get no messages.", removeSetting)
	}
	if sandbox, path := own.only(systemDefaults, user, system).setting("tools.executionSandbox"); sandbox.Exists() {
		faults.Fault("hooks-disabled", path, "tools.executionSandbox turns all hooks off, so sessions get no messages.", removeSetting)
	}
	if sandbox, path := own.setting("tools.sandbox"); sandbox.Exists() && !slices.Contains([]string{"", "0", "false"}, sandbox.String()) {
		faults.Warn("sandbox-on", path, "tools.sandbox is on. A session in a container cannot reach the relay.", "Try a session with `relay send NAME ping --wait`.")
	}
	return faults
}

// shellFaults returns what keeps a session from reading or replying unasked.
func (all settings) shellFaults(s grant.Speller) (faults problem.Findings) {
	const noShell = ", so a session cannot read or answer a message."
	ours := s.Examples()
	for _, key := range []string{denyRules, legacyDenyRules} {
		if rule, path := all.ruleCovering(key, ours...); rule != "" {
			faults.Fault("shell-denied", path, key+" has "+rule+", which denies commands that a session needs for its messages.", "Narrow or remove that rule, then restart the session.")
		}
	}
	if rule, path := all.ruleCovering(askRules, ours...); rule != "" {
		faults.Warn("shell-asks", path, askRules+" has "+rule+", so commands that a session needs for its messages ask.", "Narrow or remove that rule, unless you want those prompts.")
	}
	namesShell := func(entry gjson.Result) bool {
		_, aboutShell := shellPattern(entry.Str)
		return aboutShell
	}
	if core, path := all.setting("tools.core"); len(core.Array()) > 0 && !slices.ContainsFunc(core.Array(), namesShell) {
		faults.Fault("shell-denied", path, "tools.core leaves out "+shellTool+noShell, "Add it to that list, then restart the session.")
	}
	for _, file := range all {
		if slices.Contains(file.list("tools.disabled"), shellTool) {
			faults.Fault("shell-denied", file.path, "tools.disabled has "+shellTool+noShell, "Take it out of that list, then restart the session.")
		}
	}
	if mode, path := all.setting("tools.approvalMode"); mode.Str == planMode {
		faults.Warn("shell-asks", path, "tools.approvalMode is plan, in which reading or answering a message asks.", "Leave plan mode in a session that should answer by itself.")
	}
	return faults
}

// disablesExtension reads the file that `qwen extensions disable` writes.
func disablesExtension(folder string) bool {
	state, _ := readJSON(filepath.Join(folder, "extension-store", "state.json")) // Qwen Code starts afresh without it
	policy := gjson.GetBytes(state, `extensions.@values.#(name=="`+extensionName+`")`)
	marks := slices.Concat(policy.Get("defaultActivation").Array(), policy.Get("workspaceOverrides.@values").Array(), policy.Get("legacyPathRules").Array())
	return slices.ContainsFunc(marks, func(mark gjson.Result) bool { return mark.Str == "disabled" || strings.HasPrefix(mark.Str, "!") })
}

func hasReplyHook(manifest []byte) bool {
	return gjson.ValidBytes(manifest) && strings.Contains(gjson.GetBytes(manifest, "hooks."+beforePrompt).Raw, verbReplyHook)
}

// inboxObstacle says what keeps messages from a session. A project can only be stricter.
func (all settings) inboxObstacle() (found tool.Obstacle) {
	const messaging, inbound = "agents.crossSessionMessaging", "agents.crossSessionInbound"
	for _, files := range []settings{all.only(systemDefaults, user, system), all.only(project)} {
		if on, path := files.setting(messaging); on.Exists() && !on.Bool() {
			return tool.Obstacle{Refuses: true, Cause: messaging + " is false in " + path, Hint: removeSetting}
		}
		if policy, path := files.setting(inbound); policy.Exists() && policy.Str != "accept" && !found.Refuses {
			found = tool.Obstacle{Refuses: policy.Str == "refuse", Cause: "see " + inbound + " in " + path, Hint: removeSetting}
		}
	}
	return found
}
