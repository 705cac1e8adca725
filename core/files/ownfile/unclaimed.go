package ownfile

import (
	"bytes"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// MoveItAway is the hint for a file that is in the way.
const MoveItAway = "Move it away, then run the command again."

// quotedProbe matches the built-in probe's path at the start of a string, in a file of ours.
var quotedProbe = regexp.MustCompile(`"'?(~?/[^"]*?/` + host.ProbeName + `)\b`)

// probe returns the probe that the file names, or "", and whether it is spelled with ~/.
func (c Copy) probe() (path string, portable bool) {
	match := quotedProbe.FindSubmatch(c.Text)
	if match == nil {
		return "", false
	}
	path = gjson.Parse(`"` + string(match[1]) + `"`).Str
	if rest, portable := strings.CutPrefix(path, "~/"); portable {
		return filepath.Join(c.env.Host.Home(), rest), true
	}
	return path, false
}

// shared reports whether another machine's portable file serves this one too.
func (c Copy) shared() bool {
	probe, portable := c.probe()
	namesSocket := bytes.Contains(c.Text, []byte(c.speller.Written(c.speller.Socket)))
	return c.Author == Unclaimed && portable && probe == c.speller.Probe && (namesSocket || !c.names(c.ours(), c.speller.Socket))
}

// OfAnotherHome reports whether the file seems to be for a setup in some other home folder.
func (c Copy) OfAnotherHome() bool {
	probe, portable := c.probe()
	_, connected := c.env.ConnectedByOther(c.tool, probe)
	return c.Author == Unclaimed && probe != "" && !portable && probe != c.speller.Probe && !slices.Contains(connected, c.folder)
}

// Adoptable reports whether the person may be asked if the file is ours.
func (c Copy) Adoptable() bool { return c.Author == Unclaimed && c.checkOtherSetup() == nil }

// Adopt returns what to record of an Adoptable file that the person says is ours.
func (c Copy) Adopt() Memory {
	return Memory{Digests: []string{disk.Digest(c.Text)}, SetAside: c.aside.Exists()}
}

// Question is how a lookalike names an Adoptable file.
func (c Copy) Question() string { return "the whole file, which starts like relay's " + c.Noun }

// setupPath matches the path of a built-in probe or of a socket, in which two setups differ.
var setupPath = regexp.MustCompile(`~?/[^"'\s]*(?:/` + host.ProbeName + `|\.sock)\b`)

// noteIfUnfamiliar lists the file if its text differs from ours by more than those paths. If the
// file was adopted, the difference may be an edit by the person, and the planner keeps a copy.
func (c Copy) noteIfUnfamiliar(w *tool.Writes) {
	speller := c.env.Proposed.Speller() // an uninstall with no record has no paths of its own
	speller.Home = c.speller.Home
	if !bytes.Equal(setupPath.ReplaceAll(c.Text, nil), setupPath.ReplaceAll(c.File.Text(speller), nil)) {
		w.Unfamiliar = append(w.Unfamiliar, c.Path)
	}
}

// checkOtherSetup refuses the very file that another relay folder has set up. A copy of that file is not refused.
func (c Copy) checkOtherSetup() error {
	probe, _ := c.probe()
	other, connected := c.env.ConnectedByOther(c.tool, probe)
	if slices.ContainsFunc(connected, func(folder string) bool { return disk.SameFile(filepath.Join(folder, c.Name), c.Path) }) {
		return tool.SetUpElsewhere(c.Path, other)
	}
	return nil
}

// inTheWay is the error for an Unclaimed or a Stranger's file.
func (c Copy) inTheWay() error {
	if err := c.checkOtherSetup(); err != nil {
		return err
	}
	hint := MoveItAway
	if c.Author == Unclaimed {
		hint = "It starts like relay's " + c.Noun + ", but no record says so. If it is, run `relay init --adopt`; if not, move it away."
	}
	if c.OfAnotherHome() {
		where := "there, and this command again"
		if c.OnePerMachine {
			where = "here"
		}
		hint = "If another machine shares this folder, run `relay init --portable` " + where + ". Otherwise: " + hint
	}
	return problem.New(c.Path, errors.New("a file that setup did not write is in the way"), hint)
}
