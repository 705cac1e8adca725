package codex

import (
	"fmt"
	"path/filepath"
	"slices"

	"agentrelay.invalid/relay/core/sys/problem"
)

// RuleEffects is what the person's rules mean for a session in the project.
type RuleEffects struct {
	// AllowShell is set if one lets a shell run any script, and so any command, outside the sandbox.
	AllowShell bool
	// Overruled names one that would stop a probe command but for ours. It is zero if there is none.
	Overruled problem.Finding
}

// RuleEffects reads the rules as they are now.
func (s Checker) RuleEffects() RuleEffects {
	p := s.readPolicy(s.readConfig())
	return RuleEffects{AllowShell: p.allowsShell(), Overruled: p.overruled(s.Speller.Probe)}
}

func (p policy) allowsShell() bool {
	for _, shell := range []string{"sh", "bash", "zsh"} {
		for _, folder := range []string{"/bin", "/usr/bin"} {
			for _, flag := range []string{"-c", "-lc"} {
				if rule, _ := Decide(p.rules, []string{filepath.Join(folder, shell), flag, "any script"}); rule.Decision == Allow {
					return true
				}
			}
		}
	}
	return false
}

// overruled finds a rule that names the probe without its folder. Codex looks at those only if no
// rule matches the whole path, and ours must give that, or they would allow any program of that name.
func (p policy) overruled(probe string) problem.Finding {
	for _, theirs := range p.rules {
		if theirs.Decision == Allow || !theirs.Names(filepath.Base(probe)) || theirs.Names(probe) {
			continue
		}
		if slices.ContainsFunc(p.rules, func(ours Rule) bool { return ours.Path == p.ours && ours.SharesArguments(theirs) }) {
			return problem.Finding{
				Level: problem.Fault, Code: "rule-overruled", Path: theirs.Path,
				Cause: fmt.Sprintf("A %s rule names the probe without its folder, and Codex would let ours beat it. So relay takes nothing from, and gives nothing to, a session that has this rule.", theirs.Decision),
				Hint:  "Write the probe's whole path in that rule, or remove the rule.",
			}
		}
	}
	return problem.Finding{}
}
