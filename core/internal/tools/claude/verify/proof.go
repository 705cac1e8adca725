// Package verify asks the real Claude Code which commands run and which ask, under a copy of
// each login's settings, in a scratch home.
package verify

import (
	"path/filepath"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/proof/model"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools/claude/diagnose"
	"agentrelay.invalid/relay/core/internal/tools/claude/settings"
)

const autoModeNote = "Tried in manual mode. Sessions may start in auto mode, where the same rules and hook decide these commands."

// Prover returns the proof for a setup.
func Prover(env tool.Env, info tool.Info) proof.Prover {
	h := env.Host
	installed := settings.Speller(h, env.Recorded)
	hasReplyHook := settings.HasReplyHook(h, env.Recorded)
	checker := diagnose.New(h, installed)
	return proof.Prover{
		ID: info.ID, Title: info.Title, Command: info.Program, Release: "Claude Code 2.1.314 or later",
		Installed: installed, StandInProbe: true, Held: proof.Asks, Model: model.Start,
		Cases:  func(s spell.Speller) []proof.Case { return cases(s, hasReplyHook) },
		LookAt: "Look through /permissions in Claude Code, and run `claude doctor`, which lists invalid settings.",
		Open: func(folder string) (proof.Session, error) {
			path := filepath.Join(folder, "settings.json")
			text, err := readSettings(path)
			if err != nil {
				return proof.Session{}, err
			}
			s := &session{login: path, project: checker.ProjectFiles(path), hasReplyHook: hasReplyHook}
			limits := func() []finding.Finding { return limits(checker, path, text, hasReplyHook) }
			opened := proof.Session{Play: s.play, Judge: s.judge, Reasons: checker.Explain(path, text), Limits: limits}
			if checker.MayStartInAutoMode(path, text) {
				opened.Note = autoModeNote
			}
			return opened, nil
		},
	}
}

// cases expects, of a setup without the reply hook, no more than its rules can do.
func cases(s spell.Speller, hasReplyHook bool) []proof.Case {
	all := diagnose.Cases(s)
	for i, c := range all {
		if c.NeedsHook && !hasReplyHook {
			all[i].Name += " (no reply hook)"
			all[i].Excused = true
		}
	}
	return all
}

func limits(checker *diagnose.Checker, path string, text []byte, hasReplyHook bool) []finding.Finding {
	all := checker.Untried(path, text)
	for _, found := range checker.Check(path, text) {
		if found.Level == finding.Fault || found.Code == "settings-unreadable" {
			all = append(all, found)
		}
	}
	if !hasReplyHook {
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
