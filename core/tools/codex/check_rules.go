package codex

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/verify"
)

// codeRulesInvalid is the finding for a rules file with which Codex applies no rule at all.
const codeRulesInvalid = "rules-invalid"

// codeRulesComputed is the finding for a rules file that only Codex can make sense of.
const codeRulesComputed = "rules-computed"

// policy is all the rules that a session would run under.
type policy struct {
	ours     string // the path of our file
	rules    []prefixRule
	findings problem.Findings // if there are any, the list of rules may be incomplete, or Codex may apply none
}

func (s checker) readPolicy(config config) policy {
	p := policy{ours: cmp.Or(s.File, filepath.Join(s.Folder, RulesFileName)), rules: config.requiredRules()}
	if s.Writing {
		p.add(p.ours, RulesText(s.Speller))
	} else if state, _ := disk.Stat(p.ours); state.Kind == disk.Symlink {
		p.findings.Fault("rules-linked", p.ours,
			"Codex ignores a rules file that is a link.",
			"Delete the link and run `relay init --yes`. The rules folder itself may be a link.")
	}
	paths := ruleFiles(s.systemFolder())
	for _, layer := range config.own {
		paths = append(paths, ruleFiles(layer.Folder)...)
	}
	for _, path := range paths {
		if s.Writing && path == p.ours {
			continue
		}
		if text, err := disk.ReadFile(path, maxFileSize); err != nil {
			warnUnreadable(&p.findings, path, err)
		} else {
			p.add(path, text)
		}
	}
	return p
}

// ruleFiles lists the rules files that Codex loads from one of its folders.
func ruleFiles(folder string) []string {
	var paths []string
	for _, path := range disk.List(filepath.Join(folder, "rules")) {
		if state, _ := disk.Stat(path); state.Kind == disk.File && filepath.Ext(path) == ".rules" {
			paths = append(paths, path)
		}
	}
	return paths
}

func (p *policy) add(path string, text []byte) {
	file, err := parseRules(path, text)
	p.rules = append(p.rules, file.Rules...)
	switch {
	case err != nil:
		p.findings.Fault(codeRulesInvalid, path,
			fmt.Sprintf("A mistake in this file makes Codex drop every rule, ours too (%v).", err),
			"Mend the file. `codex execpolicy check --rules FILE true` shows the mistake.")
	case file.Computed > 0:
		p.findings.Warn(codeRulesComputed, path,
			fmt.Sprintf("Line %d is more than a plain rule, so relay cannot tell whether this file defeats ours.", file.Computed),
			"Run `relay verify`, which asks Codex itself.")
	}
}

// judge returns a zero Finding where the rules treat a case as they should.
func (p policy) judge(c verify.Case) problem.Finding {
	switch rule, matched := decidingRule(p.rules, grant.SplitWords(c.Command)); {
	case c.MustRun && !matched && len(p.findings) == 0:
		return problem.Finding{
			Level: problem.Fault, Code: "rules-incomplete", Path: p.ours,
			Cause: "Some of the probe's commands have no rule, so the sandbox stops them.",
			Hint:  "Move the file away, if it is there, and run `relay init --yes`.",
		}
	case matched && (c.MustRun || c.Route) && c.MustRun != (rule.Decision == decisionAllow):
		return blame(rule)
	}
	return problem.Finding{}
}

// blame returns the finding for a rule that decides one of our commands the wrong way.
func blame(rule prefixRule) problem.Finding {
	found := problem.Finding{
		Level: problem.Fault, Code: string(rule.Decision) + "-rule", Path: rule.Path,
		Hint: "Remove that rule, or narrow it so that it does not match the probe.",
	}
	which := fmt.Sprintf("The %s rule on line %d", rule.Decision, rule.Line)
	if rule.Line == 0 {
		which = fmt.Sprintf("An administrator's %s rule", rule.Decision)
		found.Hint = "Ask your administrator to narrow it, so that it does not match the probe."
	}
	switch rule.Decision {
	case decisionForbidden:
		found.Cause = which + " beats ours, so Codex refuses a probe command."
	case decisionPrompt:
		found.Cause = which + " beats ours, so Codex asks before a probe command."
	case decisionAllow:
		found.Level, found.Code = problem.Warning, "broad-allow"
		found.Cause = which + " also lets probe commands run that should stay in the sandbox."
	}
	return found
}

// ruleEffects is what the person's rules mean for a session in the project.
type ruleEffects struct {
	// AllowShell is set if a rule lets a shell run any script, and so any command, outside the sandbox.
	AllowShell bool
	// Overruled names a rule that would stop a probe command but for ours. It is zero if there is none.
	Overruled problem.Finding
}

// ruleEffects reads the rules as they are now.
func (s checker) ruleEffects() ruleEffects {
	p := s.readPolicy(s.readConfig())
	return ruleEffects{AllowShell: p.allowsShell(), Overruled: p.overruled(s.Speller.Probe)}
}

func (p policy) allowsShell() bool {
	for _, shell := range []string{"sh", "bash", "zsh"} {
		for _, folder := range []string{"/bin", "/usr/bin"} {
			for _, flag := range []string{"-c", "-lc"} {
				if rule, _ := decidingRule(p.rules, []string{filepath.Join(folder, shell), flag, "any script"}); rule.Decision == decisionAllow {
					return true
				}
			}
		}
	}
	return false
}

// overruled finds a prompt or forbidden rule of the person's that ours would override: one that names
// the probe without its folder. Codex tries such rules only if no rule matches the whole path. Our
// rules must give the whole path, or they would allow any program of that name.
func (p policy) overruled(probe string) problem.Finding {
	for _, theirs := range p.rules {
		if theirs.Decision == decisionAllow || !theirs.namesProgram(filepath.Base(probe)) || theirs.namesProgram(probe) {
			continue
		}
		if slices.ContainsFunc(p.rules, func(ours prefixRule) bool { return ours.Path == p.ours && ours.sharesArguments(theirs) }) {
			return problem.Finding{
				Level: problem.Fault, Code: "rule-overruled", Path: theirs.Path,
				Cause: fmt.Sprintf("A %s rule names the probe without its folder, and Codex would let ours beat it. So relay takes nothing from, and gives nothing to, a session that has this rule.", theirs.Decision),
				Hint:  "Write the probe's whole path in that rule, or remove the rule.",
			}
		}
	}
	return problem.Finding{}
}
