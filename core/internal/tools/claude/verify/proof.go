// Package verify asks the real Claude Code which commands run and which ask, under a copy of
// each login's settings, in a scratch home.
package verify

import (
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"agentrelay.invalid/relay/core/internal/checkout"
	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/proof/model"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools/claude/diagnose"
	"agentrelay.invalid/relay/core/internal/tools/claude/offline"
	"agentrelay.invalid/relay/core/internal/tools/claude/settings"
)

const autoModeNote = "Tried in manual mode. Sessions may start in auto mode, where the same rules and hook decide these commands."

// prover is what the proof keeps of a setup.
type prover struct {
	checker      *diagnose.Checker
	hasReplyHook bool
	denials      atomic.Pointer[offline.Denials] // nil until the present run has ended
}

// Prover returns the proof for a setup.
func Prover(env tool.Env, logins []string) proof.Prover {
	installed := settings.Speller(env.Host, env.Recorded)
	p := &prover{checker: diagnose.New(env.Host, installed), hasReplyHook: settings.HasReplyHook(env.Host, env.Recorded)}
	return proof.Prover{
		Version: "2.1.314", Folders: logins,
		Installed: installed, StandInProbe: true, Held: proof.Asks, Model: model.Start,
		Cases: p.cases, Prepare: p.prepare, Play: p.play, Judge: p.judge,
		LookAt: "Look through /permissions in Claude Code, and run `claude doctor`, which lists invalid settings.",
	}
}

// cases expects, of a setup without the reply hook, no more than its rules can do.
func (p *prover) cases(s spell.Speller) []proof.Case {
	all := diagnose.Cases(s)
	for i, c := range all {
		if c.NeedsHook && !p.hasReplyHook {
			all[i].Name += " (no reply hook)"
			all[i].Excused = true
		}
	}
	return all
}

func (p *prover) prepare(trial *proof.Trial) error {
	path := filepath.Join(trial.Folder, "settings.json")
	text, err := readSettings(path)
	if err != nil {
		return err
	}
	trial.Reasons = p.checker.Explain(path, text)
	if file := p.checker.StartsInBypass(path, text); file != "" {
		trial.NeverAsks = finding.Finding{Path: file, Cause: `"permissions.defaultMode" is "bypassPermissions".`}
	}
	trial.Limits = p.limits(path, text)
	trial.HookYields = slices.ContainsFunc(trial.Limits, func(limit finding.Finding) bool { return limit.Code == diagnose.OtherShellHook })
	if p.checker.MayStartInAutoMode(path, text) {
		trial.Note = autoModeNote
	}

	c := copier{newMove(trial.Installed, trial.Moved), filepath.Join(trial.Home, "nowhere"), strings.TrimPrefix(trial.ModelURL, "http://")}
	for path, values := range p.checker.ProjectSettings(path) {
		trial.Files[trial.InProject(path)] = encode(c.value("", values))
	}
	// Nobody works in a project that they have not trusted, and only then do its allow rules count.
	trial.Files[filepath.Join(trial.Home, ".claude.json")] = encode(map[string]any{"projects": map[string]any{
		trial.InProject(checkout.Main(checkout.Root(trial.Host.WorkDir))): map[string]bool{"hasTrustDialogAccepted": true},
	}})
	trial.Files[filepath.Join(trial.Home, ".claude", "settings.json")], err = c.copy(text)
	return err
}

func (p *prover) limits(path string, text []byte) []finding.Finding {
	all := p.checker.Untried(path, text)
	for _, found := range p.checker.Check(path, text) {
		if found.Level == finding.Fault || found.Code == "settings-unreadable" || found.Code == diagnose.OtherShellHook {
			all = append(all, found)
		}
	}
	if !p.hasReplyHook {
		all = append(all, finding.Finding{
			Cause: "Without the reply hook, nothing stops a glob in a reply, which sends the names of files.",
			Fix:   "`relay init --reply-hook` adds the hook, unless the probe is external.",
		})
	}
	return all
}

func readSettings(path string) ([]byte, error) {
	text, err := settings.Read(path)
	switch {
	case disk.IsAbsent(err):
		err = problem.New(path, err, "Run `relay init --yes`.")
	case err != nil && problem.From(err).Hint == "":
		err = problem.New(path, err, "Claude Code cannot use it either. Mend it, then run the command again.")
	}
	return text, err
}
