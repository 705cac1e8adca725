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

// Report returns a report on the file.
func (d OnDisk) Report(outcome tool.Outcome, summary string) tool.Report {
	return tool.Report{Tool: d.tool.ID, Title: d.tool.Title, Path: d.Path, Outcome: outcome, Summary: summary}
}

// Refusal returns the report of a file that is left alone because of err.
func (d OnDisk) Refusal(err error) tool.Report {
	report := d.Report("", "")
	report.Refuse(err)
	return report
}

// Obstacle returns the reason why the file cannot be connected, or nil. Call it before Connect.
func (d OnDisk) Obstacle() error {
	switch {
	case d.Err != nil:
		return d.Err
	case d.Current() || d.sharedWithAnotherMachine() || d.Author == Person:
		return nil
	case d.movesAside():
		return cmp.Or(d.checkAsideIsFree(), d.Writable())
	case d.Author == Unclaimed || d.Author == Stranger:
		return d.inTheWay()
	case d.State.HardLinks > 1:
		return problem.New(d.Path, disk.ErrHardLinked, "It needs an update. Delete it, run the command again, then link the new file in place of the other.")
	}
	return d.Writable()
}

// Connect plans to write or update the file, and returns what to record once that is done.
func (d OnDisk) Connect(w *tool.Writes) (report tool.Report, memory Memory) {
	w.RemoveTempFiles(d.Path)
	report = d.Report(tool.Unchanged, d.Noun)
	if d.movesAside() {
		var note string
		d, note = d.setAside(w)
		report.Notes = []string{note}
	}
	switch {
	case d.Current(): // an identical file that setup did not write serves as well, and stays the person's
		return report, d.Memory
	case d.sharedWithAnotherMachine():
		report.Findings = []problem.Finding{{
			Level: problem.Warning, Code: d.Code + "-differs", Path: d.Path,
			Cause: "Another build of relay wrote the " + d.Noun + ", and this setup does not update it.",
			Hint:  "If another machine shares it, use the same release on both. If not, run `relay init --adopt`.",
		}}
		return report, d.Memory
	case d.Author == Person:
		report.Summary += ", with your edits"
		report.Findings = []problem.Finding{d.editFinding()}
		return report, d.Memory
	}
	text := d.wantedText()
	after := disk.NewFile(text, 0o600)
	drift := problem.Drift(d.Code+"-missing", d.Path, "The "+d.Noun+" is gone.")
	if d.Author == Setup {
		d.noteIfUnfamiliar(w)
		after = d.State.With(text)
		drift = problem.Drift(d.Code+"-outdated", d.Path, "The "+d.Noun+" is from another build, or names another probe or socket.")
	}
	w.Put(d.Path, d.State, after, edit.Text, d.Note)
	report.Outcome, report.Findings = tool.Connected, []problem.Finding{drift}
	return report, Memory{Digests: []string{disk.Digest(text)}, SetAside: d.Memory.SetAside}
}

// Disconnect plans to remove the file if it is ours, and to put back any file that was set aside. It returns
// what to record once that is done.
func (d OnDisk) Disconnect(w *tool.Writes) (report tool.Report, memory Memory) {
	report = d.remove(w)
	if report.Error != nil {
		return report, d.Memory
	}
	if d.Author == Person { // so that connecting again does not take the edited file for a stranger's
		memory.Digests = d.Memory.Digests
	}
	if d.Memory.SetAside && d.aside.Exists() {
		memory.SetAside = d.putBack(w, &report)
	}
	return report, memory
}

func (d OnDisk) remove(w *tool.Writes) tool.Report {
	w.RemoveTempFiles(d.Path)
	switch {
	case d.Err != nil:
		return d.Refusal(d.Err)
	case d.Author == Nobody:
		return d.Report(tool.Skipped, "already gone")
	case d.Author == Person:
		return d.Report(tool.Kept, "left in place: you have edited it")
	case d.Author != Setup:
		report := d.Report(tool.Kept, "left in place: this setup did not write it")
		if d.Author == Unclaimed {
			report.Notes = []string{"If it is from an earlier relay setup, `relay uninstall --adopt` removes it."}
		}
		return report
	}
	if err := d.Writable(); err != nil {
		return d.Refusal(err)
	}
	d.noteIfUnfamiliar(w)
	w.Put(d.Path, d.State, disk.State{}, edit.Opaque, "relay's "+d.Noun)
	if d.Companion { // after --adopt, no record lists its folder
		w.OwnFolders = append(w.OwnFolders, filepath.Dir(d.Path))
	}
	return d.Report(tool.Removed, "removed")
}

// Writable refuses a folder in which the file cannot be written or removed.
func (d OnDisk) Writable() error {
	if folder := filepath.Dir(d.Path); !disk.Writable(folder) {
		return problem.New(folder, errors.New("read-only"), "Make the folder writable, then run the command again.")
	}
	return nil
}
