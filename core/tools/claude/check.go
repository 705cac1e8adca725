package claude

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/printable"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/verify"
)

// This file finds the settings that defeat a setup which is correct on disk. It only reads.

// Checker holds what all logins share: the managed settings and those of the current project.
type Checker struct {
	host    host.Host
	speller grant.Speller
	cases   []command
	shared  stack // strongest first
}

type command struct {
	verify.Case
	parsed BashCommand // the call that decides whether it runs
}

// NewChecker reads the managed settings and, if the host has a working folder, the project's.
func NewChecker(h host.Host, speller grant.Speller) *Checker {
	c := &Checker{host: h, speller: speller, shared: sharedSources(h)}
	for _, t := range VerifyCases(speller) {
		c.cases = append(c.cases, command{t, NewBashCommand(cmp.Or(t.Smuggled, t.Command))})
	}
	return c
}

// routes returns the plain uses of the probe that must run, or those that must not.
func (c *Checker) routes(mustRun bool) []command {
	return where(c.cases, func(t command) bool { return t.Route && t.MustRun == mustRun })
}

func (c *Checker) replyHook() string { return c.speller.PermissionHook(VerbReplyHook) }

// Check reports what defeats or weakens the setup of one login, given its settings as JSON text.
func (c *Checker) Check(settingsPath string, userSettings []byte) []problem.Finding {
	sources, findings := c.stack(settingsPath, userSettings)
	hooked := sources.hasReplyHook(c.replyHook())
	findings = slices.Concat(findings,
		stopped(sources, c.routes(true)...),
		checkHooks(sources, hooked),
		checkInbound(sources),
		checkAutoMode(sources),
		c.checkSandbox(sources),
		letThrough(sources, c.routes(false)...),
	)
	if hooked { // it allows what the rules miss in these paths
		if file := sources.otherShellHook(c.replyHook(), filepath.Dir(settingsPath)); file != nil {
			findings = append(findings, file.warning(OtherShellHook,
				"A PreToolUse hook of yours or of a plugin may rewrite shell commands, so ours allows none, and long or oddly spaced replies ask.",
				`leave Bash out of that hook's "matcher", or disable the plugin, if you can do without it`))
		}
		return findings
	}
	return append(findings, c.checkQuoting()...)
}

// stack returns the sources that apply to a login, and a finding for each flawed file.
func (c *Checker) stack(settingsPath string, userSettings []byte) (stack, []problem.Finding) {
	var sources stack
	var findings []problem.Finding
	for _, s := range append(slices.Clone(c.shared), parse(settingsPath, user, userSettings)) {
		if s.scope == project && s.isFile(settingsPath) {
			continue // in the home folder, the project's file is the login's own
		}
		wellTyped := len(s.mistakes()) == 0
		switch {
		case s.err != nil:
			findings = append(findings, unreadable(s))
		case !wellTyped:
			findings = append(findings, mistyped(s))
		}
		// A mistyped login file stays in, so that what else is wrong in it shows at once.
		if s.scope != project || wellTyped {
			sources = append(sources, s)
		}
	}
	return sources, findings
}

func unreadable(s source) problem.Finding {
	failure := problem.From(s.err)
	cause := problem.New("", failure.Cause, "").Error()
	if failure.Line > 0 {
		cause = fmt.Sprintf("line %d: %s", failure.Line, cause)
	}
	return s.warning("settings-unreadable", "These settings could not be checked: "+cause+".", "mend the file")
}

func mistyped(s source) problem.Finding {
	const code, edit = "key-mistyped", "correct the value, or remove the key"
	mistakes := firstFew(s.mistakes(), "; ")
	switch s.scope {
	case user:
		return s.fault(code, "Claude Code ignores this whole file, our hook and rules included: "+mistakes+".", edit)
	case project:
		return s.warning(code, "Claude Code ignores this whole file: "+mistakes+".", edit)
	}
	return s.warning(code, "Claude Code may not apply this file as written: "+mistakes+".", edit)
}

func (s source) fault(code, cause, edit string) problem.Finding {
	return problem.Finding{Level: problem.Fault, Code: code, Path: s.path, Cause: cause, Hint: s.advise(edit)}
}

func (s source) warning(code, cause, edit string) problem.Finding {
	warning := s.fault(code, cause, edit)
	warning.Level = problem.Warning
	return warning
}

// where returns the items that pass a test.
func where[S ~[]T, T any](items S, passes func(T) bool) S {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !passes(item) })
}

// firstFew keeps a finding readable however many items cause it.
func firstFew(items []string, separator string) string {
	const shown = 3
	if len(items) <= shown {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], separator), len(items)-shown)
}

// quote shows a key or rule from a settings file. Only a rule that matches one of the cases is
// ever shown: it is made of wildcards and pieces of our own commands, and so holds no secret.
func quote(text string) string {
	short := fmt.Sprintf("%.300s", text)
	if short != text {
		short += "…"
	}
	return `"` + printable.Line(short) + `"`
}
