package verify

import (
	"context"
	"encoding/json"
	"path/filepath"
	"strings"
	"sync/atomic"

	"agentrelay.invalid/relay/core/internal/checkout"
	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/proof/model"
	"agentrelay.invalid/relay/core/internal/tools/claude/offline"
)

// session is one run of Claude Code, for one login.
type session struct {
	login        string // its settings file
	project      []string
	hasReplyHook bool
	denials      atomic.Pointer[offline.Denials] // nil until the run has ended
}

func (s *session) play(ctx context.Context, scratch proof.Scratch) error {
	if err := s.copySetup(scratch); err != nil {
		return err
	}
	claude := offline.Claude{
		Program: scratch.Program, Home: scratch.Home, WorkDir: scratch.WorkDir, TempDir: scratch.Root, ModelURL: scratch.ModelURL,
		// Managed settings cannot be left out, and must not send the session to a real model.
		ExtraEnv: append(scratch.Env(), "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST=1"),
	}
	// The copies are harmless by themselves. The flags are a second line of defence.
	flags := []string{"--strict-mcp-config"}
	if !s.hasReplyHook { // safe mode runs no hook
		flags = append(flags, "--safe-mode")
	}
	denials, err := claude.Run(ctx, flags...)
	s.denials.Store(&denials)
	return err
}

func (s *session) copySetup(scratch proof.Scratch) error {
	c := copier{newMove(scratch.Installed, scratch.Moved), filepath.Join(scratch.Home, "nowhere"), strings.TrimPrefix(scratch.ModelURL, "http://")}
	places := map[string]string{s.login: filepath.Join(scratch.Home, ".claude", "settings.json")}
	for _, path := range s.project {
		places[path] = scratch.InProject(path)
	}
	for path, place := range places {
		text, err := readSettings(path)
		if err != nil {
			return err
		}
		harmless, err := c.copy(text)
		if err != nil {
			return err
		}
		if err := scratch.Write(place, harmless); err != nil {
			return err
		}
	}
	// Nobody works in a project that they have not trusted, and only then do its allow rules count.
	trust, err := json.Marshal(map[string]any{"projects": map[string]any{
		scratch.InProject(checkout.Main(checkout.Root(scratch.Host.WorkDir))): map[string]bool{"hasTrustDialogAccepted": true},
	}})
	if err != nil {
		return err
	}
	return scratch.Write(filepath.Join(scratch.Home, ".claude.json"), trust)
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
