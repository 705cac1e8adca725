package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

const defaultTimeLimit = 5 * time.Minute // the slowest tool can take three on a busy machine

// notInstalled names a program that is not on PATH, as when only the tool's folder is left.
type notInstalled string

func (program notInstalled) Error() string { return "there is no " + string(program) + " on PATH" }

// Run is how one tool's proof is made.
type Run struct {
	Program   string        // as the person named it; empty for the one on PATH
	TimeLimit time.Duration // for each login; zero for the default
}

// Prove returns a table for each connected login. Until then it gives progress the tables so far.
// An error means that the proof could not be made: the rows that were not tried are skipped, and name it.
func Prove(ctx context.Context, tested Tool, env tool.Env, run Run, progress func([]Login)) ([]Login, error) {
	t := &table{prover: tested.Prover(env), info: tested.Info(), timeLimit: cmp.Or(run.TimeLimit, defaultTimeLimit)}
	scratch, err := t.makeScratch(env.Host, run.Program)
	if err != nil {
		row := Row{Name: "run " + t.info.Title, Expected: Runs}
		row.Skip(err)
		_, isMissing := errors.AsType[notInstalled](err)
		return []Login{{Tool: t.info.ID, Title: t.info.Title, Rows: []Row{row}, NotTried: isMissing}}, err
	}
	defer os.RemoveAll(scratch.Root)

	t.cases = append([]Case{Control}, t.prover.Cases(scratch.Moved)...)
	var logins []Login
	for _, folder := range t.prover.Folders {
		logins = append(logins, Login{Tool: t.info.ID, Title: t.info.Title, Program: scratch.Program, Folder: folder, Rows: t.pendingRows()})
	}
	t.changed = func() { progress(logins) }
	t.changed()

	for i := range logins {
		if err = t.fill(ctx, &logins[i], scratch); err != nil {
			break
		}
		t.changed()
	}
	if err != nil && ctx.Err() == nil {
		for _, login := range logins {
			login.skipPending(err)
		}
	}
	return logins, err
}

// makeScratch finds the program that the person named, or else the one on PATH, and makes its folder.
func (t *table) makeScratch(h host.Host, named string) (Scratch, error) {
	program := cmp.Or(h.Abs(named), h.LookPath(t.info.Program))
	if named != "" && filepath.Base(named) == named {
		program = cmp.Or(h.LookPath(named), program)
	}
	switch {
	case program == "":
		return Scratch{}, t.cannotRun("", notInstalled(t.info.Program))
	case !host.IsProgram(program):
		return Scratch{}, t.cannotRun(program, errors.New("there is no such program"))
	}
	return newScratch(h, program, t.prover.Installed, t.prover.StandInProbe)
}

func (t *table) cannotRun(program string, cause error) *problem.Error {
	hint := fmt.Sprintf("Install %s %s or later, or name its program: `relay verify --%s PATH`.", t.info.Title, t.prover.Version, t.info.ID)
	return problem.New(program, fmt.Errorf("could not run %s: %w", t.info.Title, cause), hint)
}

// fill runs the tool until it has tried every case for one login.
func (t *table) fill(ctx context.Context, login *Login, scratch Scratch) error {
	t.login = login
	t.attempts = nil
	t.trial = &Trial{Scratch: scratch, Folder: login.Folder, Files: map[string][]byte{}}
	var err error
	if t.standIn, err = scratch.reset(); err != nil {
		return problem.New(scratch.Root, err, tempHint)
	}
	defer t.standIn.close()
	server, err := t.prover.Model(t.next)
	if err != nil {
		return problem.New("", err, "Allow this program to listen on 127.0.0.1.")
	}
	defer server.Close()
	t.trial.ModelURL = server.URL

	if err := t.prover.Prepare(t.trial); err != nil {
		login.skipPending(err)
		return nil
	}
	err = t.play(ctx)
	server.Close() // from here on, only this goroutine touches the rows

	switch fatal := t.trial.Fatal; {
	case ctx.Err() != nil:
		return ctx.Err()
	case len(t.attempts) == len(t.cases):
		t.judgeAll(t.trial.RefusedCalls)
		t.addLimits()
	case errors.Is(err, context.DeadlineExceeded):
		late := t.cannotRun(scratch.Program, fmt.Errorf("it did not finish within %v", t.timeLimit))
		late.Hint = "Try again with a longer --timeout."
		return late
	case err == nil && server.SawOnlySideRequests(): // a rule that denies every command takes the tool away
		for i := range t.cases {
			t.settle(i, Denied, "there is no shell tool")
		}
	case fatal.Cause != "":
		login.skipPending(problem.New("", errors.New(t.causeWithPath(fatal)), fatal.Hint))
	case err == nil:
		return t.cannotRun(scratch.Program, errors.New("it stopped before it had tried every command"))
	case problem.From(err).Hint != "":
		return err
	default:
		return t.cannotRun(scratch.Program, err)
	}
	return nil
}

func (t *table) play(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, t.timeLimit)
	defer cancel()
	if err := Write(t.trial.Files); err != nil {
		return err
	}
	if t.prover.Play != nil {
		return t.prover.Play(ctx, t.trial)
	}
	_, err := t.trial.Run(ctx, t.trial.Variables, t.trial.Args...)
	return err
}
