package proof

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/probe/spell"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/tools/claude/diagnose"
	"agentrelay.invalid/relay/core/internal/verify"
)

// reached is all that the stand-in probe prints or does.
const reached = "The stand-in probe was reached."

// sandbox is the scratch folder in which the commands are tried.
type sandbox struct {
	host  host.Host
	root  string
	cases []diagnose.Case
	move  move
}

func newSandbox(h host.Host, installed spell.Speller) (sandbox, error) {
	const hint = "Set TMPDIR to a folder that you can write to, with a plain name."
	parent := cmp.Or(h.PathFrom("TMPDIR"), "/tmp")
	if _, err := (spell.Speller{Probe: parent}).Rules(); err != nil {
		return sandbox{}, problem.New(parent, err, hint)
	}
	root, err := os.MkdirTemp(parent, "proof")
	if err != nil {
		return sandbox{}, problem.New(parent, err, hint)
	}
	// The whole of each path is kept, so that whatever is awkward in it is tried too.
	moved := spell.Speller{
		Probe:  filepath.Join(root, "probe", filepath.Clean("/"+installed.Probe)),
		Socket: filepath.Join(root, "with space", filepath.Clean("/"+installed.Socket)),
	}
	script := "#!/bin/sh\necho " + spell.Quote(reached) + "\n"
	if err := writeFile(moved.Probe, []byte(script)); err != nil {
		return sandbox{}, problem.New(parent, errors.Join(err, os.RemoveAll(root)), hint)
	}
	return sandbox{h, root, diagnose.Cases(moved), newMove(installed, moved)}, nil
}

func (s sandbox) pendingRows() []verify.Row {
	rows := make([]verify.Row, len(s.cases))
	for i, t := range s.cases {
		rows[i] = verify.Row{Name: t.Name, Command: t.Command, Expected: verify.Asks, Observed: verify.Pending}
		if t.MustRun {
			rows[i].Expected = verify.Runs
		}
	}
	return rows
}

func writeFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o700)
}
