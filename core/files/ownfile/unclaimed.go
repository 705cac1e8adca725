package ownfile

import (
	"bytes"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/lazy"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// MoveItAway is the hint for a file that is in the way.
const MoveItAway = "Move it away, then run the command again."

// quotedProbe matches the built-in probe's path at the start of a string, in a file of ours.
var quotedProbe = lazy.Regexp(`"'?(~?/[^"]*?/` + host.ProbeName + `)\b`)

// namedProbe returns the probe that the file names, or "", and whether it is spelled with ~/.
func (d OnDisk) namedProbe() (path string, portable bool) {
	match := quotedProbe().FindSubmatch(d.Text)
	if match == nil {
		return "", false
	}
	path = gjson.Parse(`"` + string(match[1]) + `"`).Str
	if rest, portable := strings.CutPrefix(path, "~/"); portable {
		return filepath.Join(d.env.Host.Home(), rest), true
	}
	return path, false
}

// sharedWithAnotherMachine reports whether another machine wrote the file with portable paths, which
// name this machine's probe and socket too.
func (d OnDisk) sharedWithAnotherMachine() bool {
	probe, portable := d.namedProbe()
	namesSocket := bytes.Contains(d.Text, []byte(d.speller.Written(d.speller.Socket)))
	return d.Author == Unclaimed && portable && probe == d.speller.Probe && (namesSocket || !d.mentionsPath(d.wantedText(), d.speller.Socket))
}

// OfAnotherHome reports whether the file seems to be for a setup in some other home folder.
func (d OnDisk) OfAnotherHome() bool {
	probe, portable := d.namedProbe()
	_, connected := d.env.ConnectedByOther(d.tool, probe)
	return d.Author == Unclaimed && probe != "" && !portable && probe != d.speller.Probe && !slices.Contains(connected, d.folder)
}

// Adoptable reports whether the person may be asked if the file is ours.
func (d OnDisk) Adoptable() bool { return d.Author == Unclaimed && d.checkOtherSetup() == nil }

// Adopt returns what to record of an Adoptable file that the person says is ours.
func (d OnDisk) Adopt() Memory {
	return Memory{Digests: []string{disk.Digest(d.Text)}, SetAside: d.aside.Exists()}
}

// Question describes an Adoptable file to the person who is asked whether it is ours.
func (d OnDisk) Question() string { return "the whole file, which starts like relay's " + d.Noun }

// setupPath matches the path of a built-in probe or of a socket, in which two setups differ.
var setupPath = lazy.Regexp(`~?/[^"'\s]*(?:/` + host.ProbeName + `|\.sock)\b`)

func withoutSetupPaths(text []byte) []byte {
	rest := make([]byte, 0, len(text))
	for line := range bytes.Lines(text) {
		// The pattern is slow on a plugin's thousand lines, of which two or three can match.
		if bytes.Contains(line, []byte(host.ProbeName)) || bytes.Contains(line, []byte(".sock")) {
			line = setupPath().ReplaceAll(line, nil)
		}
		rest = append(rest, line...)
	}
	return rest
}

// noteIfUnfamiliar adds the file to w.Unfamiliar if its text differs from ours by more than those paths. If the
// file was adopted, the difference may be an edit by the person, and the planner keeps a copy.
func (d OnDisk) noteIfUnfamiliar(w *tool.Writes) {
	speller := d.env.Proposed.Speller() // an uninstall with no record has no paths of its own
	speller.Home = d.speller.Home
	if ours := d.File.Text(speller); !bytes.Equal(d.Text, ours) && !bytes.Equal(withoutSetupPaths(d.Text), withoutSetupPaths(ours)) {
		w.Unfamiliar = append(w.Unfamiliar, d.Path)
	}
}

// checkOtherSetup refuses a file that the setup in another relay folder owns. A copy of that file is not refused.
func (d OnDisk) checkOtherSetup() error {
	probe, _ := d.namedProbe()
	other, connected := d.env.ConnectedByOther(d.tool, probe)
	if slices.ContainsFunc(connected, func(folder string) bool { return disk.SameFile(filepath.Join(folder, d.Name), d.Path) }) {
		return tool.SetUpElsewhere(d.Path, other)
	}
	return nil
}

// inTheWay is the error for an Unclaimed or a Stranger's file.
func (d OnDisk) inTheWay() error {
	if err := d.checkOtherSetup(); err != nil {
		return err
	}
	hint := MoveItAway
	if d.Author == Unclaimed {
		hint = "It starts like relay's " + d.Noun + ", but no record says so. If it is, run `relay init --adopt`; if not, move it away."
	}
	if d.OfAnotherHome() {
		where := "there, and this command again"
		if d.OnePerMachine {
			where = "here"
		}
		hint = "If another machine shares this folder, run `relay init --portable` " + where + ". Otherwise: " + hint
	}
	return problem.New(d.Path, errors.New("a file that setup did not write is in the way"), hint)
}
