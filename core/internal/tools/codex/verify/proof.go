// Package verify has the real Codex try the probe's commands, in a scratch home, and sees which of
// them reach a stand-in for the relay.
package verify

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools/codex/diagnose"
	"agentrelay.invalid/relay/core/internal/tools/codex/offline"
)

const nameCodexHint = "Install Codex 0.177.3 or later, or name its program: `relay verify --codex PATH`."

// Run returns the login with its rows. An error means that the proof could not be made; the rows
// then hold what was seen until then.
func Run(ctx context.Context, env tool.Env, login proof.Login, run proof.Run, progress func([]proof.Login)) ([]proof.Login, error) {
	program, err := run.Find(env.Host, login.Title, "codex", nameCodexHint)
	if err != nil {
		return nil, err
	}
	scratch, err := newScratch(env.Host, env.Recorded.Speller())
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch.root)
	relay, err := startStandIn(scratch.moved.Socket, diagnose.OtherSocket(scratch.moved.Socket))
	if err != nil {
		return nil, problem.New(scratch.root, err, tempHint)
	}
	defer relay.close()

	setup := diagnose.Setup{Host: env.Host, Speller: scratch.installed, Folder: login.Folder}
	setup.Host.WorkDir = "" // the session runs in no project, so no project is to blame
	login.Program = program
	t := newTable(setup, diagnose.Cases(scratch.moved), relay, login, progress)
	err = t.play(ctx, scratch, run)
	return t.logins, err
}

// play runs Codex until it has tried every case.
func (t *table) play(ctx context.Context, scratch scratch, run proof.Run) error {
	server, err := offline.StartModel(t.next)
	if err != nil {
		return problem.New("", err, "Allow this program to listen on 127.0.0.1.")
	}
	defer server.Close()
	codex, err := scratch.prepare(t.setup.Folder, server.URL)
	if err != nil {
		return err
	}
	codex.Program = t.logins[0].Program
	codex.Path = t.setup.Host.Getenv("PATH") // their codex may be a script that needs node

	limited, cancel := context.WithTimeout(ctx, run.Limit())
	defer cancel()
	err = codex.Run(limited)
	server.Close() // from here on, only this goroutine touches the rows
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case t.settled == len(t.rows):
		return nil
	case errors.Is(err, context.DeadlineExceeded):
		return problem.New(codex.Program, fmt.Errorf("could not run Codex: it did not finish within %v", run.Limit()), "Try again with a longer --timeout.")
	case err == nil:
		err = errors.New("it stopped before it had tried every command")
	}
	findings := t.setup.Findings()
	if at := slices.IndexFunc(findings, func(f finding.Finding) bool { return f.Code == diagnose.CodeRulesInvalid }); at >= 0 {
		t.skipAll(findings[at])
		return nil
	}
	return problem.New(codex.Program, fmt.Errorf("could not run Codex: %w", err), nameCodexHint)
}
