// Package proof holds what every tool's proof shares: its options, its report and its program.
package proof

import (
	"cmp"
	"errors"
	"path/filepath"
	"time"

	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/problem"
)

const defaultTimeLimit = time.Minute

// Run is how one tool's proof is made.
type Run struct {
	Program   string        // as the person named it; empty for the one on PATH
	TimeLimit time.Duration // for each login; zero for the default
}

// Limit returns the time limit for each login.
func (r Run) Limit() time.Duration { return cmp.Or(r.TimeLimit, defaultTimeLimit) }

// Find returns the path of the program to run, given the tool's title and command.
func (r Run) Find(h host.Host, title, command, hint string) (string, error) {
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
