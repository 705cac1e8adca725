// Package proof asks the real Claude Code which commands run and which ask, under a copy of
// each login's settings, in a scratch home.
package proof

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/tools/claude/diagnose"
	"agentrelay.invalid/relay/core/internal/tools/claude/settings"
)

const (
	defaultTimeLimit = time.Minute
	nameClaudeHint   = "Install Claude Code 2.1.314 or later, or name its program with --claude PATH."
)

// Options adjusts a run. The zero value uses the claude on PATH.
type Options struct {
	Claude    string        // the program to run
	TimeLimit time.Duration // for each login; a minute if zero
	// Progress is given the report so far: first with every row pending, then as rows fill
	// in. Calls never overlap, and it may keep what it is given.
	Progress func(Report)
}

// Run tries every connected login. An error means that the proof could not be made; the
// report then holds what was seen until then.
func Run(ctx context.Context, h host.Host, opts Options) (Report, error) {
	choices, err := connected(h)
	if err != nil {
		return Report{}, err
	}
	program, err := findClaude(h, opts.Claude)
	if err != nil {
		return Report{}, err
	}
	installed := choices.Speller()
	stage, err := newStage(h, installed)
	if err != nil {
		return Report{}, err
	}
	defer os.RemoveAll(stage.root)

	report := Report{Claude: program}
	for _, folder := range choices.Logins {
		report.Logins = append(report.Logins, Login{Folder: folder, Rows: stage.pendingRows()})
	}
	announce := opts.Progress
	if announce == nil {
		announce = func(Report) {}
	}
	announce(report)

	h.WorkDir = "" // the sessions run in no project, so no project is to blame
	checker := diagnose.New(h, installed)
	for i, folder := range choices.Logins {
		s := session{
			stage: stage, program: program, timeLimit: cmp.Or(opts.TimeLimit, defaultTimeLimit), rows: stage.pendingRows(),
			changed: func(rows []Row) { report = report.with(i, rows); announce(report) },
		}
		path := filepath.Join(folder, "settings.json")
		text, err := readSettings(path)
		if err != nil {
			s.skip(problem.From(err))
			continue
		}
		s.reasons = checker.Explain(path, text)
		if err := s.run(ctx, text); err != nil {
			report.OK = false
			return report, err
		}
	}
	return report, nil
}

func connected(h host.Host) (record.Choices, error) {
	const hint = "Run `relay init --tools claude` first."
	folder := host.FolderOf(h)
	recorded, err := record.LoadSettings(folder)
	_, explained := errors.AsType[*problem.Error](err)
	switch {
	case explained:
		return record.Choices{}, err
	case err != nil && !disk.IsAbsent(err):
		return record.Choices{}, problem.New(folder.Settings(), err, "Make it a file that you can read, then run the command again.")
	case !slices.Contains(recorded.Choices.Tools, "claude") || len(recorded.Choices.Logins) == 0:
		return record.Choices{}, problem.New("", errors.New("no Claude Code login is connected, so there is nothing to verify"), hint)
	}
	return recorded.Choices, nil
}

func findClaude(h host.Host, named string) (string, error) {
	program := cmp.Or(h.Abs(named), h.LookPath("claude"))
	if named != "" && filepath.Base(named) == named {
		program = cmp.Or(h.LookPath(named), program)
	}
	switch {
	case program == "":
		return "", problem.New("", errors.New("could not run Claude Code: there is no claude on PATH"), nameClaudeHint)
	case !host.IsProgram(program):
		return "", problem.New(program, errors.New("could not run Claude Code: there is no such program"), nameClaudeHint)
	}
	return program, nil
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
