package ownfile

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

func (d OnDisk) asidePath() string { return d.Path + d.AsideSuffix }

// movesAside reports whether Connect moves a stranger's file out of the way.
func (d OnDisk) movesAside() bool {
	return d.AsideSuffix != "" && d.Author == Stranger && !d.OfOtherProduct && !d.Current()
}

// strangerStillInPlace reports whether a run stopped before it moved a stranger's file aside, or
// after it moved that file back. The record alone would make the file look like ours, edited.
func (d OnDisk) strangerStillInPlace() bool {
	return d.Memory.SetAside && !d.aside.Exists() && !bytes.HasPrefix(d.Text, []byte(d.Header))
}

func (d OnDisk) checkAsideIsFree() error {
	if d.aside.Exists() {
		return problem.New(d.asidePath(), errors.New("this name is taken, so the "+filepath.Base(d.Path)+" beside it cannot be set aside"), MoveItAway)
	}
	return nil
}

// setAside plans to move a stranger's file, and returns what will then be on disk, with a note for the report.
func (d OnDisk) setAside(w *tool.Writes) (OnDisk, string) {
	w.Move(d.Path, d.asidePath(), d.State, "someone else's "+filepath.Base(d.Path)+", set aside")
	d.Author, d.State, d.Memory.SetAside = Nobody, disk.State{}, true
	return d, fmt.Sprintf("Another file has the %s's name. It is set aside as %s, and comes back at disable or uninstall.", d.Noun, filepath.Base(d.asidePath()))
}

// putBack plans to give a file that was set aside its old name, and reports whether the file must
// stay aside. It amends the report of the removal of our own file.
func (d OnDisk) putBack(w *tool.Writes, report *tool.Report) (staysAside bool) {
	if report.Outcome == tool.Kept {
		report.Notes = append(report.Notes, d.env.Host.Short(d.asidePath())+" stays, as its old name is taken.")
		return true
	}
	if err := d.Writable(); err != nil {
		report.Refuse(err)
		return true
	}
	report.Outcome, report.Summary = tool.Restored, "restored exactly"
	w.Move(d.asidePath(), d.Path, d.aside, "the file that setup set aside")
	return false
}
