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

const defaultTimeout = 5 * time.Minute // the slowest tool can take three minutes on a busy machine

// notInstalled is the error for a program that is not on PATH, as when only the tool's folder is left.
type notInstalled string

func (program notInstalled) Error() string { return "there is no " + string(program) + " on PATH" }

// Options adjust `relay verify`. The zero value uses the programs on PATH.
type Options struct {
	Programs map[string]string // the program to run, by tool id, as the person named it
	Timeout  time.Duration     // for each login; five minutes if zero
	// Progress is given the proof so far: first with every row pending, then as rows fill
	// in. Calls never overlap, and Progress may keep what it is given.
	Progress func(Proof)
}

// Run verifies one tool, and returns the rows of each of its connected logins. While it runs, it calls
// progress with those logins so far. It leaves Options.Progress to the caller, who knows the other tools.
//
// An error means that the tool could not be tried. The rows that were not tried are then skipped, with
// that error as their cause.
func Run(ctx context.Context, tested Tool, env tool.Env, options Options, progress func([]Login)) ([]Login, error) {
	t := &table{verifier: tested.Verifier(env), info: tested.Info(), timeout: cmp.Or(options.Timeout, defaultTimeout)}
	scratch, err := t.makeScratch(env.Host, options.Programs[t.info.ID])
	if err != nil {
		row := Row{Name: "run " + t.info.Title, Expected: Runs}
		row.Skip(err)
		_, isMissing := errors.AsType[notInstalled](err)
		return []Login{{Tool: t.info.ID, Title: t.info.Title, Rows: []Row{row}, NotTried: isMissing}}, err
	}
	defer os.RemoveAll(scratch.Root)

	t.cases = append([]Case{Control}, t.verifier.Cases(scratch.Moved)...)
	var logins []Login
	for _, folder := range t.verifier.Folders {
		logins = append(logins, Login{Tool: t.info.ID, Title: t.info.Title, Program: scratch.Program, Folder: folder, Rows: t.pendingRows()})
	}
	t.reportProgress = func() { progress(logins) }
	t.reportProgress()

	for i := range logins {
		if err = t.fill(ctx, &logins[i], scratch); err != nil {
			break
		}
		t.reportProgress()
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
	return newScratch(h, program, t.verifier.Installed, t.verifier.StandInProbe)
}

func (t *table) cannotRun(program string, cause error) *problem.Error {
	hint := fmt.Sprintf("Install %s %s or later, or name its program: `relay verify --%s PATH`.", t.info.Title, t.verifier.MinVersion, t.info.ID)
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
	server, err := t.verifier.Model(t.script)
	if err != nil {
		return problem.New("", err, "Allow this program to listen on 127.0.0.1.")
	}
	defer server.Close()
	t.trial.ModelURL = server.URL

	if err := t.verifier.Prepare(t.trial); err != nil {
		login.skipPending(err)
		return nil
	}
	err = t.runTool(ctx)
	server.Close() // from here on, only this goroutine touches the rows

	switch blocker := t.trial.StartBlocker; {
	case ctx.Err() != nil:
		return ctx.Err()
	case len(t.attempts) == len(t.cases):
		t.judgeAll(t.trial.RefusedCalls)
		t.addLimits()
	case errors.Is(err, context.DeadlineExceeded):
		timedOut := t.cannotRun(scratch.Program, fmt.Errorf("it did not finish within %v", t.timeout))
		timedOut.Hint = "Try again with a longer --timeout."
		return timedOut
	case err == nil && server.SawOnlySideRequests(): // a rule that denies every command takes the tool away
		for i := range t.cases {
			t.setVerdict(i, Denied, "there is no shell tool")
		}
	case blocker.Cause != "":
		login.skipPending(problem.New("", errors.New(t.causeWithPath(blocker)), blocker.Hint))
	case err == nil:
		return t.cannotRun(scratch.Program, errors.New("it stopped before it had tried every command"))
	case problem.From(err).Hint != "":
		return err
	default:
		return t.cannotRun(scratch.Program, err)
	}
	return nil
}

func (t *table) runTool(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, t.timeout)
	defer cancel()
	if err := WriteFiles(t.trial.Files); err != nil {
		return err
	}
	if t.verifier.RunTool != nil {
		return t.verifier.RunTool(ctx, t.trial)
	}
	_, err := t.trial.Run(ctx, t.trial.Variables, t.trial.Args...)
	return err
}
