// Package verify asks the real Claude Code which commands run and which ask, under a copy of
// each login's settings, in a scratch home.
package verify

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools/claude/diagnose"
	"agentrelay.invalid/relay/core/internal/tools/claude/settings"
)

const nameClaudeHint = "Install Claude Code 2.1.314 or later, or name its program: `relay verify --claude PATH`."

// Run tries each login, which it returns with its rows. An error means that the proof could
// not be made; the rows then hold what was seen until then.
func Run(ctx context.Context, env tool.Env, logins []proof.Login, run proof.Run, progress func([]proof.Login)) ([]proof.Login, error) {
	h := env.Host
	program, err := run.Find(h, "Claude Code", "claude", nameClaudeHint)
	if err != nil {
		return nil, err
	}
	installed := settings.Speller(h, env.Recorded)
	sandbox, err := newSandbox(h, installed, settings.HasReplyHook(h, env.Recorded))
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(sandbox.root)

	logins = slices.Clone(logins)
	for i := range logins {
		logins[i].Program = program
		logins[i].Rows = sandbox.pendingRows()
	}
	progress(logins)

	h.WorkDir = "" // the sessions run in no project, so no project is to blame
	checker := diagnose.New(h, installed)
	for i, login := range logins {
		s := session{sandbox: sandbox, program: program, timeLimit: run.Limit(), rows: sandbox.pendingRows()}
		s.changed = func(rows []proof.Row) {
			logins = proof.WithRows(logins, i, rows)
			progress(logins)
		}
		path := filepath.Join(login.Folder, "settings.json")
		text, err := readSettings(path)
		if err != nil {
			s.skip(err)
			continue
		}
		s.reasons = checker.Explain(path, text)
		if err := s.run(ctx, text); err != nil {
			return logins, err
		}
	}
	return logins, nil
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
