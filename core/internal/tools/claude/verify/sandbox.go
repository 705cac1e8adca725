package verify

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tools/claude/diagnose"
)

// reached is all that the stand-in probe prints or does.
const reached = "The stand-in probe was reached."

// sandbox is the scratch folder in which the commands are tried.
type sandbox struct {
	host             host.Host
	root             string
	installed, moved spell.Speller
	hasReplyHook     bool
	cases            []diagnose.Case
}

func newSandbox(h host.Host, installed spell.Speller, hasReplyHook bool) (sandbox, error) {
	const hint = "Set TMPDIR to a folder that you can write to, with a plain name."
	parent := cmp.Or(h.PathFrom("TMPDIR"), "/tmp")
	if _, err := (spell.Speller{Probe: parent}).Rules(); err != nil {
		return sandbox{}, problem.New(parent, err, hint)
	}
	root, err := os.MkdirTemp(parent, "proof")
	if err != nil {
		return sandbox{}, problem.New(parent, err, hint)
	}
	s := sandbox{host: h, root: root, installed: installed, hasReplyHook: hasReplyHook}
	s.moved = spell.Speller{
		Probe: s.place(installed.Probe, "probe"), Socket: s.place(installed.Socket, "with space"),
		Home: s.home(), Plain: installed.Plain,
	}
	s.cases = diagnose.Cases(s.moved)
	return s, nil
}

func (s sandbox) home() string { return filepath.Join(s.root, "home") }

// place returns where an installed path moves. The whole of it is kept, so that whatever is
// awkward in it is tried too. One that is written with ~/ keeps its very text.
func (s sandbox) place(path, folder string) string {
	if rest, portable := strings.CutPrefix(s.installed.Written(path), "~/"); portable {
		return filepath.Join(s.home(), rest)
	}
	return filepath.Join(s.root, folder, filepath.Clean("/"+path))
}

// reset leaves an empty home and the stand-in probe, which hands the reply hook to the real one.
func (s sandbox) reset() error {
	if err := os.RemoveAll(s.home()); err != nil {
		return err
	}
	script := "#!/bin/sh\n" +
		`[ "$2" = ` + spell.VerbReplyHook + " ] && exec " + spell.Quote(s.installed.Probe) + ` "$@"` + "\n" +
		"echo " + spell.Quote(reached) + "\n"
	return writeFile(s.moved.Probe, []byte(script))
}

// pendingRows expects, of a setup without the reply hook, no more than its rules can do.
func (s sandbox) pendingRows() []proof.Row {
	rows := make([]proof.Row, len(s.cases))
	for i, t := range s.cases {
		rows[i] = proof.Row{Name: t.Name, Command: t.Command, Expected: proof.Asks, Observed: proof.Pending}
		switch {
		case t.NeedsHook && !s.hasReplyHook:
			rows[i].Name += " (no reply hook)"
		case t.MustRun:
			rows[i].Expected = proof.Runs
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
