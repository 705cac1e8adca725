// Package verify asks the real Claude Code which commands run and which ask, under a copy of
// each login's settings, in a scratch home.
package verify

import (
	"context"
	"path/filepath"
	"strings"
	"sync/atomic"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/proof/model"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools/claude/diagnose"
	"agentrelay.invalid/relay/core/internal/tools/claude/offline"
	"agentrelay.invalid/relay/core/internal/tools/claude/settings"
)

// Prover returns the proof for a setup.
func Prover(env tool.Env, info tool.Info) proof.Prover {
	h := env.Host
	installed := settings.Speller(h, env.Recorded)
	hasReplyHook := settings.HasReplyHook(h, env.Recorded)
	h.WorkDir = "" // the sessions run in no project, so no project is to blame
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
			s := &session{settings: text, hasReplyHook: hasReplyHook}
			return proof.Session{Play: s.play, Judge: s.judge, Reasons: checker.Explain(path, text)}, nil
		},
	}
}

// cases expects, of a setup without the reply hook, no more than its rules can do.
func cases(s spell.Speller, hasReplyHook bool) []proof.Case {
	all := diagnose.Cases(s)
	for i, c := range all {
		if c.NeedsHook && !hasReplyHook {
			all[i].Name += " (no reply hook)"
			all[i].MayAsk = true
		}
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

// session is one run of Claude Code, for one login.
type session struct {
	settings     []byte
	hasReplyHook bool
	denials      atomic.Pointer[offline.Denials] // nil until the run has ended
}

func (s *session) play(ctx context.Context, scratch proof.Scratch) error {
	c := copier{newMove(scratch.Installed, scratch.Moved), filepath.Join(scratch.Home, "nowhere"), strings.TrimPrefix(scratch.ModelURL, "http://")}
	harmless, err := c.copy(s.settings)
	if err != nil {
		return err
	}
	if err := scratch.Write(filepath.Join(scratch.Home, ".claude", "settings.json"), harmless); err != nil {
		return err
	}
	claude := offline.Claude{
		Program: scratch.Program, Home: scratch.Home, WorkDir: scratch.WorkDir, TempDir: scratch.Root, ModelURL: scratch.ModelURL,
		// Managed settings cannot be left out, and must not send the session to a real model.
		ExtraEnv: append(scratch.Env(), "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST=1"),
	}
	// The copy is harmless by itself. These flags are a second line of defence, and keep out
	// the settings of any repository that the scratch folder happens to lie in.
	flags := []string{"--strict-mcp-config", "--setting-sources", "user"}
	if !s.hasReplyHook { // safe mode runs no hook
		flags = append(flags, "--safe-mode")
	}
	denials, err := claude.Run(ctx, flags...)
	s.denials.Store(&denials)
	return err
}

// judge takes a command that failed to have asked, until Claude Code lists its prompts at the end.
func (s *session) judge(result model.Result) proof.Verdict {
	refused := result.Failed
	if denials := s.denials.Load(); denials != nil {
		refused = (*denials)[result.ID]
	}
	switch {
	case refused && strings.Contains(result.Output, "has been denied"):
		return proof.Denied
	case refused:
		return proof.Asks
	}
	return proof.Failed
}
