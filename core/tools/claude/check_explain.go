package claude

import (
	"fmt"

	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
)

// explain returns, for each of VerifyCases, the likeliest reason why Claude Code would do the
// wrong thing with it. Where the settings show none, the finding is empty.
func (c *Checker) explain(settingsPath string, userSettings []byte) []problem.Finding {
	all, _ := c.layersOf(settingsPath, userSettings)
	reasons := make([]problem.Finding, len(c.cases))
	for i, t := range c.cases {
		why := c.whyRun
		if t.MustRun {
			why = c.whyStopped
		}
		if found := why(all, t); len(found) > 0 {
			reasons[i] = found[0]
		}
	}
	return reasons
}

// whyStopped reports what would keep a command that must run from running unprompted.
func (c *Checker) whyStopped(all layers, t command) []problem.Finding {
	login := all.login()
	if len(typeErrorsIn(login)) > 0 {
		return []problem.Finding{mistyped(login)}
	}
	findings := checkBlockingRules(all, t)
	if _, err := c.speller.Rules(); err != nil {
		return append(findings, problem.Finding{Path: login.Path, Cause: fmt.Sprintf("No rule was written: %v.", err), Hint: plainerPathHint})
	}
	if !all.withEffectiveRules().covers(allow, t) {
		findings = append(findings, problem.Drift("rules-missing", login.Path, "No rule in permissions.allow covers this command."))
	}
	if t.NeedsHook {
		findings = append(findings, c.whyHookDoesNotRun(all)...)
	}
	return append(findings, c.checkQuoting()...)
}

// whyHookDoesNotRun reports what keeps the reply hook from running.
func (c *Checker) whyHookDoesNotRun(all layers) []problem.Finding {
	findings := checkHooks(all, true)
	if !all.hasReplyHook(c.replyHook()) {
		findings = append(findings, problem.Drift("reply-hook-missing", all.login().Path, "The reply hook is not in hooks.PreToolUse."))
	}
	if !host.IsProgram(c.speller.Probe) {
		findings = append(findings, problem.Drift("probe-missing", c.speller.Probe, "The probe, which runs the reply hook, is gone."))
	}
	return findings
}

// whyRun reports what would let a command that must ask run unprompted.
func (c *Checker) whyRun(all layers, t command) []problem.Finding {
	var findings []problem.Finding
	if t.NeedsHook {
		findings = c.whyHookDoesNotRun(all)
	}
	findings = append(findings, checkBroadAllows(all, t)...)
	if sandbox := all.strongest("sandbox.enabled"); sandbox.IsTrue() && !all.strongest("sandbox.autoAllowBashIfSandboxed").IsFalse() {
		findings = append(findings, warning(sandbox, "sandbox-auto-allow", "The sandbox runs commands without asking.",
			`set "sandbox.autoAllowBashIfSandboxed" to false`))
	}
	return append(findings, c.checkQuoting()...)
}
