package claude

import (
	"fmt"

	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
)

// Explain returns, for each of Cases, the likeliest reason why Claude Code would do the
// wrong thing with it. Where the settings show none, the finding is empty.
func (c *Checker) Explain(settingsPath string, userSettings []byte) []problem.Finding {
	sources, _ := c.stack(settingsPath, userSettings)
	reasons := make([]problem.Finding, len(c.cases))
	for i, t := range c.cases {
		why := c.whyRun
		if t.MustRun {
			why = c.whyStopped
		}
		if found := why(sources, t); len(found) > 0 {
			reasons[i] = found[0]
		}
	}
	return reasons
}

func (c *Checker) whyStopped(sources stack, t command) []problem.Finding {
	login := sources.login()
	if len(login.mistakes()) > 0 {
		return []problem.Finding{mistyped(login)}
	}
	findings := stopped(sources, t)
	if _, err := c.speller.Rules(); err != nil {
		return append(findings, problem.Finding{Path: login.path, Cause: fmt.Sprintf("No rule was written: %v.", err), Hint: plainerPath})
	}
	if !sources.ruling().covers(allow, t) {
		findings = append(findings, problem.Drift("rules-missing", login.path, "No rule in permissions.allow covers this command."))
	}
	if t.NeedsHook {
		findings = append(findings, c.whyUnhooked(sources)...)
	}
	return append(findings, c.checkQuoting()...)
}

// whyUnhooked reports what keeps the reply hook from running.
func (c *Checker) whyUnhooked(sources stack) []problem.Finding {
	findings := checkHooks(sources, true)
	if !sources.hasReplyHook(c.replyHook()) {
		findings = append(findings, problem.Drift("reply-hook-missing", sources.login().path, "The reply hook is not in hooks.PreToolUse."))
	}
	if !host.IsProgram(c.speller.Probe) {
		findings = append(findings, problem.Drift("probe-missing", c.speller.Probe, "The probe, which runs the reply hook, is gone."))
	}
	return findings
}

func (c *Checker) whyRun(sources stack, t command) []problem.Finding {
	var findings []problem.Finding
	if t.NeedsHook {
		findings = c.whyUnhooked(sources)
	}
	findings = append(findings, letThrough(sources, t)...)
	_, automatic := sources.decide("sandbox.autoAllowBashIfSandboxed")
	if s, on := sources.isOn("sandbox.enabled"); on && automatic != false {
		findings = append(findings, s.warning("sandbox-auto-allow", "The sandbox runs commands without asking.",
			`set "sandbox.autoAllowBashIfSandboxed" to false`))
	}
	return append(findings, c.checkQuoting()...)
}
