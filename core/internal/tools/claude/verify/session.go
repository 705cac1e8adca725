package verify

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/printable"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/proof/model"
	"agentrelay.invalid/relay/core/internal/tools/claude/offline"
)

// session is one run of Claude Code, for one login.
type session struct {
	sandbox   sandbox
	program   string
	timeLimit time.Duration
	reasons   []finding.Finding // by row, why it might fail
	changed   func([]proof.Row)

	rows    []proof.Row
	results []model.Result
}

func (s *session) run(ctx context.Context, settings []byte) error {
	server, err := model.Start(s.next)
	if err != nil {
		return problem.New("", err, "Allow this program to listen on 127.0.0.1.")
	}
	defer server.Close()
	claude, err := s.prepare(settings, server.URL)
	if err != nil {
		return problem.New(s.sandbox.root, err, "Set TMPDIR to a folder with free space.")
	}
	limited, cancel := context.WithTimeout(ctx, s.timeLimit)
	defer cancel()
	// The copy is harmless by itself. These flags are a second line of defence, and keep out
	// the settings of any repository that the scratch folder happens to lie in.
	flags := []string{"--strict-mcp-config", "--setting-sources", "user"}
	if !s.sandbox.hasReplyHook { // safe mode runs no hook
		flags = append(flags, "--safe-mode")
	}
	denials, err := claude.Run(limited, flags...)
	server.Close() // from here on, only this goroutine touches the rows
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		return problem.New(s.program, fmt.Errorf("could not run Claude Code: it did not finish within %v", s.timeLimit), "Try again with a longer --timeout.")
	case err != nil:
	case len(s.results) == len(s.rows):
		for i, result := range s.results {
			s.settle(i, verdictOf(result, denials[result.ID]), result.Output)
		}
	case server.SawOnlySideRequests(): // a deny rule for all of Bash takes the tool away
		for i := range s.rows {
			s.settle(i, proof.Denied, "there is no Bash tool")
		}
	default:
		err = errors.New("it stopped before it had tried every command")
	}
	if err != nil {
		return problem.New(s.program, fmt.Errorf("could not run Claude Code: %w", err), nameClaudeHint)
	}
	s.changed(s.rows)
	return nil
}

func (s *session) prepare(settings []byte, modelURL string) (offline.Claude, error) {
	home := s.sandbox.home()
	if err := s.sandbox.reset(); err != nil {
		return offline.Claude{}, err
	}
	claude := offline.Claude{
		Program: s.program, Home: home, WorkDir: filepath.Join(home, "work"), TempDir: s.sandbox.root,
		ModelURL: modelURL,
		Path:     s.sandbox.host.Getenv("PATH"), // their claude may be a script that needs node
		ExtraEnv: []string{
			// Managed settings cannot be left out, and must not send the session to a real model.
			"CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST=1",
			// A stray web request ends at the scripted model, which refuses it.
			"HTTPS_PROXY=" + modelURL, "NO_PROXY=127.0.0.1", "GIT_ALLOW_PROTOCOL=file",
		},
	}
	harmless, err := copier{newMove(s.sandbox.installed, s.sandbox.moved), filepath.Join(home, "nowhere"), strings.TrimPrefix(modelURL, "http://")}.copy(settings)
	if err != nil {
		return claude, err
	}
	return claude, errors.Join(os.MkdirAll(claude.WorkDir, 0o700), writeFile(filepath.Join(home, ".claude", "settings.json"), harmless))
}

// next is the model's script. Claude Code lists its prompts only at the end, so until then a
// command that missed the probe is taken to have asked.
func (s *session) next(c model.Conversation) model.Answer {
	for i := len(s.results); i < min(len(c.Results), len(s.rows)); i++ {
		result := c.Results[i]
		s.results = append(s.results, result)
		s.settle(i, verdictOf(result, result.Failed), result.Output)
		s.changed(s.rows)
	}
	if done := len(c.Results); done < len(s.rows) {
		return model.Run(s.rows[done].Command)
	}
	return model.Say("Done.")
}

func verdictOf(result model.Result, refused bool) proof.Verdict {
	switch {
	case !result.Failed && strings.Contains(result.Output, reached):
		return proof.Runs
	case refused && strings.Contains(result.Output, "has been denied"):
		return proof.Denied
	case refused:
		return proof.Asks
	}
	return proof.Failed
}

func (s *session) settle(i int, verdict proof.Verdict, output string) {
	row, reason := &s.rows[i], s.reasons[i]
	if verdict == proof.Runs && s.sandbox.cases[i].MustRun {
		row.Expected = proof.Runs // the rules spell it, so it is no fault if they suffice
	}
	row.Observe(verdict)
	said := printable.Line(fmt.Sprintf("%.200s", strings.Join(strings.Fields(output), " ")))
	switch {
	case row.OK:
		row.Cause, row.Fix = "", ""
	case verdict == proof.Failed:
		row.Cause = "Claude Code allowed it, but it failed: " + said
		row.Fix = "Set TMPDIR to a folder from which programs may run, and check the sandbox settings."
	case reason.Cause != "":
		row.Cause, row.Fix = printable.Line(s.sandbox.host.Short(reason.Path))+": "+reason.Cause, reason.Fix
	case verdict == proof.Runs:
		row.Cause = "Claude Code ran it unprompted, though no rule that relay can see allows it."
		row.Fix = "Look through /permissions in Claude Code for a broad rule."
	default:
		row.Cause = "Claude Code may be ignoring the settings file, or following a policy that relay cannot see. It said: " + said
		row.Fix = "Run `claude doctor`, which lists invalid settings."
	}
}

func (s *session) skip(why error) {
	for i := range s.rows {
		s.rows[i].Skip(why)
	}
	s.changed(s.rows)
}
