// Package proof holds what every tool's proof shares: the cases, the scratch folder, the stand-ins,
// the judging and the report. A tool adds a [Prover].
package proof

import (
	"cmp"
	"errors"
	"path/filepath"
	"time"

	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/problem"
)

const defaultTimeLimit = 5 * time.Minute // the slowest tool can take three on a busy machine

// Run is how one tool's proof is made.
type Run struct {
	Program   string        // as the person named it; empty for the one on PATH
	TimeLimit time.Duration // for each login; zero for the default
}

func (r Run) limit() time.Duration { return cmp.Or(r.TimeLimit, defaultTimeLimit) }

// find returns the path of the program to run, given the tool's title and command.
func (r Run) find(h host.Host, title, command, hint string) (string, error) {
	program := cmp.Or(h.Abs(r.Program), h.LookPath(command))
	if r.Program != "" && filepath.Base(r.Program) == r.Program {
		program = cmp.Or(h.LookPath(r.Program), program)
	}
	switch {
	case program == "":
		return "", problem.New("", errors.New("could not run "+title+": there is no "+command+" on PATH"), hint)
	case !host.IsProgram(program):
		return "", problem.New(program, errors.New("could not run "+title+": there is no such program"), hint)
	}
	return program, nil
}
