package ownfile

import (
	"cmp"
	"errors"
	"path/filepath"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// Report starts the file's report.
func (c Copy) Report(outcome tool.Outcome, summary string) tool.Report {
	return tool.Report{Tool: c.tool.ID, Title: c.tool.Title, Path: c.Path, Outcome: outcome, Summary: summary}
}

// Refusal is the report of a file that is left alone for a reason.
func (c Copy) Refusal(err error) tool.Report {
	report := c.Report("", "")
	report.Refuse(err)
	return report
}

// Obstacle says why Connect must not be called.
func (c Copy) Obstacle() error {
	switch {
	case c.Err != nil:
		return c.Err
	case c.Current() || c.shared() || c.Author == Person:
		return nil
	case c.movesAside():
		return cmp.Or(c.checkAsideIsFree(), c.Writable())
	case c.Author == Unclaimed || c.Author == Stranger:
		return c.inTheWay()
	case c.State.Names > 1:
		return problem.New(c.Path, disk.ErrHardLinked, "It needs an update. Delete it, run the command again, then link the new file in place of the other.")
	}
	return c.Writable()
}

// Connect writes or updates the file, and returns what to record once that is done.
func (c Copy) Connect(w *tool.Writes) (report tool.Report, memory Memory) {
	w.RemoveTempFiles(c.Path)
	report = c.Report(tool.Unchanged, c.Noun)
	if c.movesAside() {
		var note string
		c, note = c.setAside(w)
		report.Notes = []string{note}
	}
	switch {
	case c.Current(): // an identical file that setup did not write serves as well, and stays the person's
		return report, c.Memory
	case c.shared():
		report.Findings = []problem.Finding{{
			Level: problem.Warning, Code: c.Code + "-differs", Path: c.Path,
			Cause: "Another build of relay wrote the " + c.Noun + ", and this setup does not update it.",
			Hint:  "If another machine shares it, use the same release on both. If not, run `relay init --adopt`.",
		}}
		return report, c.Memory
	case c.Author == Person:
		report.Summary += ", with your edits"
		report.Findings = []problem.Finding{c.judgeEdits()}
		return report, c.Memory
	}
	text := c.ours()
	after := disk.NewFile(text, 0o600)
	drift := problem.Drift(c.Code+"-missing", c.Path, "The "+c.Noun+" is gone.")
	if c.Author == Setup {
		c.noteIfUnfamiliar(w)
		after = c.State.With(text)
		drift = problem.Drift(c.Code+"-outdated", c.Path, "The "+c.Noun+" is from another build, or names another probe or socket.")
	}
	w.Put(c.Path, c.State, after, edit.Text, c.Note)
	report.Outcome, report.Findings = tool.Connected, []problem.Finding{drift}
	return report, Memory{Digests: []string{disk.Digest(text)}, SetAside: c.Memory.SetAside}
}

// Release removes the file if it is ours, puts back any file that was set aside, and returns what
// to record once that is done.
func (c Copy) Release(w *tool.Writes) (report tool.Report, memory Memory) {
	report = c.remove(w)
	if report.Error != nil {
		return report, c.Memory
	}
	if c.Author == Person { // so that connecting again does not take the edited file for a stranger's
		memory.Digests = c.Memory.Digests
	}
	if c.Memory.SetAside && c.aside.Exists() {
		memory.SetAside = c.putBack(w, &report)
	}
	return report, memory
}

func (c Copy) remove(w *tool.Writes) tool.Report {
	w.RemoveTempFiles(c.Path)
	switch {
	case c.Err != nil:
		return c.Refusal(c.Err)
	case c.Author == Nobody:
		return c.Report(tool.Skipped, "already gone")
	case c.Author == Person:
		return c.Report(tool.Kept, "left in place: you have edited it")
	case c.Author != Setup:
		report := c.Report(tool.Kept, "left in place: this setup did not write it")
		if c.Author == Unclaimed {
			report.Notes = []string{"If it is from an earlier relay setup, `relay uninstall --adopt` removes it."}
		}
		return report
	}
	if err := c.Writable(); err != nil {
		return c.Refusal(err)
	}
	c.noteIfUnfamiliar(w)
	w.Put(c.Path, c.State, disk.State{}, edit.Opaque, "relay's "+c.Noun)
	if c.Companion { // after --adopt, no record lists its folder
		w.OwnFolders = append(w.OwnFolders, filepath.Dir(c.Path))
	}
	return c.Report(tool.Removed, "removed")
}

// Writable refuses a folder in which the file cannot be written or removed.
func (c Copy) Writable() error {
	if folder := filepath.Dir(c.Path); !disk.Writable(folder) {
		return problem.New(folder, errors.New("read-only"), "Make the folder writable, then run the command again.")
	}
	return nil
}
