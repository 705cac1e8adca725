package ownfile

import (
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
	case c.Author == Unclaimed || c.Author == Stranger:
		return c.inTheWay()
	case c.State.Names > 1:
		return problem.New(c.Path, disk.ErrHardLinked, "It needs an update. Delete it, run the command again, then link the new file in place of the other.")
	}
	return c.Writable()
}

// Connect writes or updates the file, and returns the Texts to record once that is done.
func (c Copy) Connect(w *tool.Writes) (report tool.Report, texts []string) {
	w.Sweep(c.Path)
	report = c.Report(tool.Unchanged, c.Noun)
	switch {
	case c.Current(): // an identical file that setup did not write serves as well, and stays the person's
		return report, c.Texts
	case c.shared():
		report.Findings = []problem.Finding{{
			Level: problem.Warning, Code: c.Code + "-differs", Path: c.Path,
			Cause: "Another build of relay wrote the " + c.Noun + ", and this setup does not update it.",
			Hint:  "If another machine shares it, use the same release on both. If not, run `relay init --adopt`.",
		}}
		return report, c.Texts
	case c.Author == Person:
		report.Summary += ", with your edits"
		report.Findings = []problem.Finding{c.judgeEdits()}
		return report, c.Texts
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
	return report, []string{disk.Digest(text)}
}

// Release removes the file if it is ours, and returns the Texts to record once that is done.
func (c Copy) Release(w *tool.Writes) (report tool.Report, texts []string) {
	w.Sweep(c.Path)
	switch {
	case c.Err != nil:
		return c.Refusal(c.Err), c.Texts
	case c.Author == Nobody:
		return c.Report(tool.Skipped, "already gone"), nil
	case c.Author == Person: // it stays known, so that connecting again does not take it for a stranger's
		return c.Report(tool.Kept, "left in place: you have edited it"), c.Texts
	case c.Author != Setup:
		report = c.Report(tool.Kept, "left in place: this setup did not write it")
		if c.Author == Unclaimed {
			report.Notes = []string{"If it is from an earlier relay setup, `relay uninstall --adopt` removes it."}
		}
		return report, nil
	}
	if err := c.Writable(); err != nil {
		return c.Refusal(err), c.Texts
	}
	c.noteIfUnfamiliar(w)
	w.Put(c.Path, c.State, disk.State{}, edit.Opaque, "relay's "+c.Noun)
	return c.Report(tool.Removed, "removed"), nil
}

// Writable refuses a folder in which the file cannot be written or removed.
func (c Copy) Writable() error {
	if folder := filepath.Dir(c.Path); !disk.Writable(folder) {
		return problem.New(folder, errors.New("read-only"), "Make the folder writable, then run the command again.")
	}
	return nil
}
