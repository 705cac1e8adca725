package claude

import (
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/git"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify"
	"agentrelay.invalid/relay/core/verify/model"
)

// This file asks the real Claude Code which commands run and which ask, under a copy of
// each login's settings, in a scratch home.

const autoModeNote = "Tried in manual mode. Sessions may start in auto mode, where the same rules and hook decide these commands."

// prover is what the proof keeps of a setup.
type prover struct {
	checker      *Checker
	hasReplyHook bool
	denials      atomic.Pointer[Denials] // nil until the present run has ended
}

// newProver returns the proof for a setup.
func newProver(env tool.Env, logins []string) verify.Prover {
	installed := spellerFor(env.Host, env.Recorded)
	p := &prover{checker: NewChecker(env.Host, installed), hasReplyHook: includesReplyHook(env.Host, env.Recorded)}
	return verify.Prover{
		Version: "2.1.314", Folders: logins,
		Installed: installed, StandInProbe: true, Held: verify.Asks, Model: model.Start,
		Cases: p.cases, Prepare: p.prepare, Play: p.play, Judge: p.judge,
		LookAt: "Look through /permissions in Claude Code, and run `claude doctor`, which lists invalid settings.",
	}
}

// cases expects, of a setup without the reply hook, no more than its rules can do.
func (p *prover) cases(s grant.Speller) []verify.Case {
	all := VerifyCases(s)
	for i, c := range all {
		if c.NeedsHook && !p.hasReplyHook {
			all[i].Name += " (no reply hook)"
			all[i].Excused = true
		}
	}
	return all
}

func (p *prover) prepare(trial *verify.Trial) error {
	path := filepath.Join(trial.Folder, "settings.json")
	text, err := readSettings(path)
	if err != nil {
		return err
	}
	trial.Reasons = p.checker.explain(path, text)
	if file := p.checker.startsInBypass(path, text); file != "" {
		trial.NeverAsks = problem.Finding{Path: file, Cause: `"permissions.defaultMode" is "bypassPermissions".`}
	}
	trial.Limits = p.limits(path, text)
	trial.HookYields = slices.ContainsFunc(trial.Limits, func(limit problem.Finding) bool { return limit.Code == codeOtherShellHook })
	if p.checker.mayStartInAutoMode(path, text) {
		trial.Note = autoModeNote
	}

	c := copier{newMove(trial.Installed, trial.Moved), filepath.Join(trial.Home, "nowhere"), strings.TrimPrefix(trial.ModelURL, "http://")}
	for path, values := range p.checker.ProjectSettings(path) {
		trial.Files[trial.InProject(path)] = encode(c.value("", values))
	}
	// Nobody works in a project that they have not trusted, and only then do its allow rules count.
	trial.Files[filepath.Join(trial.Home, ".claude.json")] = encode(map[string]any{"projects": map[string]any{
		trial.InProject(git.MainCheckout(git.Root(trial.Host.WorkDir))): map[string]bool{"hasTrustDialogAccepted": true},
	}})
	trial.Files[filepath.Join(trial.Home, ".claude", "settings.json")], err = c.copy(text)
	return err
}

func (p *prover) limits(path string, text []byte) []problem.Finding {
	all := p.checker.Untried(path, text)
	for _, found := range p.checker.Check(path, text) {
		if found.Level == problem.Fault || found.Code == "settings-unreadable" || found.Code == codeOtherShellHook {
			all = append(all, found)
		}
	}
	if !p.hasReplyHook {
		all = append(all, problem.Finding{
			Cause: "Without the reply hook, nothing stops a glob in a reply, which sends the names of files.",
			Hint:  "`relay init --reply-hook` adds the hook, unless the probe is external.",
		})
	}
	return all
}

func readSettings(path string) ([]byte, error) {
	text, err := readSettingsFile(path)
	switch {
	case disk.IsAbsent(err):
		err = problem.New(path, err, "Run `relay init --yes`.")
	case err != nil && problem.From(err).Hint == "":
		err = problem.New(path, err, "Claude Code cannot use it either. Mend it, then run the command again.")
	}
	return text, err
}
