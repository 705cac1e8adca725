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
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify"
)

// Checker finds the settings that defeat a setup which is correct on disk. It only reads, and holds
// what all logins share.
type Checker struct {
	host    host.Host
	speller grant.Speller
	cases   []command
	shared  layers // the current project's settings and the managed ones
}

// command is a shell command to match rules against, with the case of the proof that it comes from, if any.
type command struct {
	verify.Case
	parsed BashCommand // the call that decides whether it runs
}

// NewChecker reads the managed settings and, if the host has a working folder, the project's.
func NewChecker(h host.Host, speller grant.Speller) *Checker {
	c := &Checker{host: h, speller: speller, shared: layers(append(projectLayers(h), managedLayers(h)...))}
	for _, t := range VerifyCases(speller) {
		c.cases = append(c.cases, command{t, NewBashCommand(cmp.Or(t.Smuggled, t.Command))})
	}
	return c
}

// routeCases returns the plain uses of the probe that must run, or those that must not.
func (c *Checker) routeCases(mustRun bool) []command {
	return where(c.cases, func(t command) bool { return t.Route && t.MustRun == mustRun })
}

func (c *Checker) replyHook() string { return c.speller.PermissionHook(VerbReplyHook) }

// Check reports what defeats or weakens the setup of one login, given its settings as JSON text.
func (c *Checker) Check(settingsPath string, userSettings []byte) []problem.Finding {
	all, findings := c.layersOf(settingsPath, userSettings)
	hooked := all.hasReplyHook(c.replyHook())
	findings = slices.Concat(findings,
		checkBlockingRules(all, c.routeCases(true)...),
		checkServerPolicy(filepath.Dir(settingsPath), c.routeCases(true)...),
		checkHooks(all, hooked),
		checkInbound(all),
		checkAutoMode(all),
		c.checkSandbox(all),
		checkBroadAllows(all, c.routeCases(false)...),
	)
	if hooked { // the reply hook allows what the rules miss in an oddly quoted path, so checkQuoting does not apply
		session := sessionSettings{host: c.host, login: filepath.Dir(settingsPath), layers: all}
		if cause, yields := session.hookYields(c.replyHook()); yields {
			findings = append(findings, cause)
		}
		return findings
	}
	return append(findings, c.checkQuoting()...)
}

// layersOf returns the layers that apply to a login, and a finding for each flawed file, strongest first.
func (c *Checker) layersOf(settingsPath string, userSettings []byte) (all layers, findings []problem.Finding) {
	for _, layer := range slices.Concat(layers{parseLayer(settingsPath, tool.User, userSettings)}, c.shared) {
		if layer.Scope == tool.Project && isFrom(layer, settingsPath) {
			continue // in the home folder, the project's file is the login's own
		}
		wellTyped := len(typeErrorsIn(layer)) == 0
		switch {
		case layer.Err != nil:
			findings = append(findings, unreadable(layer))
		case !wellTyped:
			findings = append(findings, mistyped(layer))
		}
		// A mistyped login file stays in, so that what else is wrong in it shows at once.
		if layer.Scope != tool.Project || wellTyped {
			all = append(all, layer)
		}
	}
	slices.Reverse(findings)
	return all, findings
}

func unreadable(layer tool.Layer) problem.Finding {
	failure := problem.From(layer.Err)
	cause := problem.New("", failure.Cause, "").Error()
	if failure.Line > 0 {
		cause = fmt.Sprintf("line %d: %s", failure.Line, cause)
	}
	return warning(layer, "settings-unreadable", "These settings could not be checked: "+cause+".", "mend the file")
}

func mistyped(layer tool.Layer) problem.Finding {
	const code, edit = "key-mistyped", "correct the value, or remove the key"
	mistakes := firstFew(typeErrorsIn(layer), "; ")
	switch layer.Scope {
	case tool.User:
		return fault(layer, code, "Claude Code ignores this whole file, our hook and rules included: "+mistakes+".", edit)
	case tool.Project:
		return warning(layer, code, "Claude Code ignores this whole file: "+mistakes+".", edit)
	}
	return warning(layer, code, "Claude Code may not apply this file as written: "+mistakes+".", edit)
}

// fault blames a layer. The edit is what to change there, in lower case and with no full stop.
func fault(layer tool.Layer, code, cause, edit string) problem.Finding {
	return problem.Finding{Level: problem.Fault, Code: code, Path: layer.Path, Cause: cause, Hint: advise(layer, edit)}
}

func warning(layer tool.Layer, code, cause, edit string) problem.Finding {
	finding := fault(layer, code, cause, edit)
	finding.Level = problem.Warning
	return finding
}

// advise turns an edit of a layer into a hint that the person can follow.
func advise(layer tool.Layer, edit string) string {
	if layer.Scope == tool.Managed {
		return "Ask your administrator to " + edit + "."
	}
	return strings.ToUpper(edit[:1]) + edit[1:] + "."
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
