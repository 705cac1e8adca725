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

func (c Copy) asidePath() string { return c.Path + c.AsideSuffix }

// movesAside reports whether Connect moves a stranger's file out of the way.
func (c Copy) movesAside() bool {
	return c.AsideSuffix != "" && c.Author == Stranger && !c.OfOtherProduct && !c.Current()
}

// strangerStillInPlace reports whether a run stopped before it moved a stranger's file aside, or
// after it moved that file back. The record alone would make the file look like ours, edited.
func (c Copy) strangerStillInPlace() bool {
	return c.Memory.SetAside && !c.aside.Exists() && !bytes.HasPrefix(c.Text, []byte(c.Header))
}

func (c Copy) checkAsideIsFree() error {
	if c.aside.Exists() {
		return problem.New(c.asidePath(), errors.New("this name is taken, so the "+filepath.Base(c.Path)+" beside it cannot be set aside"), MoveItAway)
	}
	return nil
}

// setAside plans to move a stranger's file, and returns the copy as it will then be, with a note for the report.
func (c Copy) setAside(w *tool.Writes) (Copy, string) {
	w.Move(c.Path, c.asidePath(), c.State, "someone else's "+filepath.Base(c.Path)+", set aside")
	c.Author, c.State, c.Memory.SetAside = Nobody, disk.State{}, true
	return c, fmt.Sprintf("Another file has the %s's name. It is set aside as %s, and comes back at disable or uninstall.", c.Noun, filepath.Base(c.asidePath()))
}

// putBack plans to give a file that was set aside its old name, and reports whether the file must
// stay aside. It amends the report of the removal of our own file.
func (c Copy) putBack(w *tool.Writes, report *tool.Report) (staysAside bool) {
	if report.Outcome == tool.Kept {
		report.Notes = append(report.Notes, c.env.Host.Short(c.asidePath())+" stays, as its old name is taken.")
		return true
	}
	if err := c.Writable(); err != nil {
		report.Refuse(err)
		return true
	}
	report.Outcome, report.Summary = tool.Restored, "restored exactly"
	w.Move(c.asidePath(), c.Path, c.aside, "the file that setup set aside")
	return false
}
