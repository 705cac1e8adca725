package proof

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/proof/model"
	"agentrelay.invalid/relay/core/internal/spell"
)

// Prover is all that is particular to one tool's proof.
type Prover struct {
	ID, Title string
	Command   string // the tool's name on PATH
	Release   string // what to install if it cannot be run, such as "Codex 0.177.3 or later"

	Installed spell.Speller
	// StandInProbe moves the probe too, to a script that opens no socket. Otherwise the installed
	// probe runs, against a stand-in relay.
	StandInProbe bool
	Cases        func(spell.Speller) []Case
	Held         Verdict // what a command that must not run is expected to meet: Asks or Sandboxed
	Model        func(model.Script) (*model.Server, error)
	Polls        bool   // our plugin must report the session to the stand-in relay
	LookAt       string // where to look when a row fails for no known reason

	// Open reads one login's settings. An error skips that login's rows.
	Open func(folder string) (Session, error)
}

// Session is one run of a tool, under one login's settings.
type Session struct {
	// Play copies the settings into the scratch folder, and runs the tool until the model stops.
	Play func(context.Context, Scratch) error
	// Judge says why a command did not reach the stand-in: Asks, Denied, Sandboxed or Failed. It is
	// asked as each result comes in, and again once Play has returned.
	Judge func(model.Result) Verdict

	Reasons []finding.Finding // by case, why it might fail; may be empty
	Fatal   finding.Finding   // why the tool might not start under these settings
	// Limits returns what the copy leaves out that could change a row, and any fault that the rows
	// may have missed. It is asked once they have all passed, and may be nil.
	Limits func() []finding.Finding
	Note   string // for the Login, once the rows have all passed with no limit
}

// Prove returns a table for each login's folder. An error means that the proof could not be made;
// the rows then hold what was seen until then.
func (p Prover) Prove(ctx context.Context, h host.Host, folders []string, run Run, progress func([]Login)) ([]Login, error) {
	program, err := run.find(h, p.Title, p.Command, p.installHint())
	if err != nil {
		return nil, err
	}
	scratch, err := newScratch(h, p.Installed, p.StandInProbe)
	if err != nil {
		return nil, err
	}
	defer scratch.remove()
	scratch.Program = program

	cases := p.Cases(scratch.Moved)
	var logins []Login
	for _, folder := range folders {
		logins = append(logins, Login{Tool: p.ID, Title: p.Title, Program: program, Folder: folder, Rows: pendingRows(cases, p.Held)})
	}
	progress(logins)

	for i, folder := range folders {
		t := &table{prover: p, scratch: scratch, cases: cases, login: logins[i]}
		t.login.Rows = slices.Clone(t.login.Rows)
		t.changed = func() {
			logins = slices.Clone(logins)
			logins[i] = t.login.summed()
			progress(logins)
		}
		if t.session, err = p.Open(folder); err != nil {
			t.skip(err)
			continue
		}
		if err := t.play(ctx, run); err != nil {
			return logins, err
		}
	}
	return logins, nil
}

func (p Prover) installHint() string {
	return "Install " + p.Release + ", or name its program: `relay verify --" + p.ID + " PATH`."
}

// play runs the tool until it has tried every case.
func (t *table) play(ctx context.Context, run Run) error {
	var err error
	if t.standIn, err = t.scratch.reset(); err != nil {
		return problem.New(t.scratch.Root, err, tempHint)
	}
	defer t.standIn.close()
	server, err := t.prover.Model(t.next)
	if err != nil {
		return problem.New("", err, "Allow this program to listen on 127.0.0.1.")
	}
	defer server.Close()
	t.scratch.ModelURL = server.URL

	limited, cancel := context.WithTimeout(ctx, run.limit())
	defer cancel()
	err = t.session.Play(limited, t.scratch)
	server.Close() // from here on, only this goroutine touches the rows

	cannotRun := func(cause error, hint string) error {
		return problem.New(t.scratch.Program, fmt.Errorf("could not run %s: %w", t.prover.Title, cause), hint)
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case len(t.attempts) == len(t.cases):
		t.judge()
		t.addLimits()
	case errors.Is(err, context.DeadlineExceeded):
		return cannotRun(fmt.Errorf("it did not finish within %v", run.limit()), "Try again with a longer --timeout.")
	case err == nil && server.SawOnlySideRequests(): // a rule that denies every command takes the tool away
		t.denyAll()
	case t.session.Fatal.Cause != "":
		t.skip(problem.New("", errors.New(t.causeWithPath(t.session.Fatal)), t.session.Fatal.Fix))
	case err == nil:
		return cannotRun(errors.New("it stopped before it had tried every command"), t.prover.installHint())
	case problem.From(err).Hint != "":
		return err
	default:
		return cannotRun(err, t.prover.installHint())
	}
	return nil
}
