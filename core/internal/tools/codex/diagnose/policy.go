package diagnose

import (
	"cmp"
	"fmt"
	"path/filepath"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tools/codex/rules"
)

// CodeRulesInvalid is the finding for a rules file with which Codex applies no rule at all.
const CodeRulesInvalid = "rules-invalid"

// CodeRulesComputed is the finding for a rules file that only Codex can make sense of.
const CodeRulesComputed = "rules-computed"

// policy is all the rules that a session would run under.
type policy struct {
	ours     string // the path of our file
	rules    []rules.Rule
	findings finding.List // with any, there may be more rules, or none may apply
}

func (s Setup) readPolicy(config config) policy {
	p := policy{ours: cmp.Or(s.File, filepath.Join(s.Folder, rules.FileName)), rules: config.requiredRules()}
	if s.Writing {
		p.add(p.ours, rules.Text(s.Speller))
	} else if state, _ := disk.Stat(p.ours); state.Kind == disk.Link {
		p.findings.Fault("rules-linked", p.ours,
			"Codex ignores a rules file that is a link.",
			"Delete the link and run `relay init --yes`. The rules folder itself may be a link.")
	}
	paths := RuleFiles(s.systemFolder())
	for _, layer := range config.own {
		paths = append(paths, RuleFiles(layer.Folder)...)
	}
	for _, path := range paths {
		if s.Writing && path == p.ours {
			continue
		}
		if text, err := disk.ReadFile(path, MaxFile); err != nil {
			warnUnreadable(&p.findings, path, err)
		} else {
			p.add(path, text)
		}
	}
	return p
}

// RuleFiles lists the rules files that Codex loads from one of its folders.
func RuleFiles(folder string) []string {
	var paths []string
	for _, path := range disk.List(filepath.Join(folder, "rules")) {
		if state, _ := disk.Stat(path); state.Kind == disk.File && filepath.Ext(path) == ".rules" {
			paths = append(paths, path)
		}
	}
	return paths
}

func (p *policy) add(path string, text []byte) {
	file, err := rules.Parse(path, text)
	p.rules = append(p.rules, file.Rules...)
	switch {
	case err != nil:
		p.findings.Fault(CodeRulesInvalid, path,
			fmt.Sprintf("A mistake in this file makes Codex drop every rule, ours too (%v).", err),
			"Mend the file. `codex execpolicy check --rules FILE true` shows the mistake.")
	case file.Computed > 0:
		p.findings.Warn(CodeRulesComputed, path,
			fmt.Sprintf("Line %d is more than a plain rule, so relay cannot tell whether this file defeats ours.", file.Computed),
			"Run `relay verify`, which asks Codex itself.")
	}
}

// judge returns a zero Finding where the rules treat a case as they should.
func (p policy) judge(c proof.Case) finding.Finding {
	switch rule, matched := rules.Decide(p.rules, spell.Split(c.Command)); {
	case c.MustRun && !matched && len(p.findings) == 0:
		return finding.Finding{
			Level: finding.Fault, Code: "rules-incomplete", Path: p.ours,
			Cause: "Some of the probe's commands have no rule, so the sandbox stops them.",
			Fix:   "Move the file away, if it is there, and run `relay init --yes`.",
		}
	case matched && (c.MustRun || c.Route) && c.MustRun != (rule.Decision == rules.Allow):
		return blame(rule)
	}
	return finding.Finding{}
}

func blame(rule rules.Rule) finding.Finding {
	found := finding.Finding{
		Level: finding.Fault, Code: string(rule.Decision) + "-rule", Path: rule.Path,
		Fix: "Remove that rule, or narrow it so that it does not match the probe.",
	}
	which := fmt.Sprintf("The %s rule on line %d", rule.Decision, rule.Line)
	if rule.Line == 0 {
		which = fmt.Sprintf("An administrator's %s rule", rule.Decision)
		found.Fix = "Ask your administrator to narrow it, so that it does not match the probe."
	}
	switch rule.Decision {
	case rules.Forbidden:
		found.Cause = which + " beats ours, so Codex refuses a probe command."
	case rules.Prompt:
		found.Cause = which + " beats ours, so Codex asks before a probe command."
	case rules.Allow:
		found.Level, found.Code = finding.Warning, "broad-allow"
		found.Cause = which + " also lets probe commands run that should stay in the sandbox."
	}
	return found
}
