package jsonfile

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// planner plans every settings file.
type planner struct {
	File
	tool.Want
	*tool.Writes
	entries       []Entry // the entries that each wanted file should hold
	reports       []tool.Report
	intent, final State // as in tool.Result
	blocked       bool  // some file that holds our entries cannot be edited
}

// Plan adds to w the steps that put the slots' entries in the file of each wanted folder, and that take
// our entries out of every other file. intent and final are for the record, as in tool.Result.
func (f File) Plan(w *tool.Writes, want tool.Want, wanted []string) (reports []tool.Report, intent, final State) {
	p := planner{File: f, Want: want, Writes: w, intent: f.Stored.clone(), final: f.Stored.clone()}
	if want.Connected {
		for _, slot := range f.Slots {
			p.entries = append(p.entries, slot.wanted()...)
		}
	}
	// Folders that were never ours are read too: a hook of theirs may name our probe.
	files := f.readFiles(wanted, want.Found.Paths())
	for _, file := range files {
		p.planFile(file, slices.ContainsFunc(file.folders, func(folder string) bool { return slices.Contains(wanted, folder) }))
	}
	for _, file := range files {
		p.forget(file)
	}
	return p.reports, p.intent, p.final
}

func (p *planner) planFile(f *onDisk, wanted bool) {
	inOriginalHome := p.InOriginalHome(f.target)
	if !inOriginalHome && slices.ContainsFunc(f.folders, func(folder string) bool { return p.SharedWithOriginal(PathIn(folder)) }) {
		p.disown(f) // a copied home shares this file with the original, as a second machine would
	}
	report := tool.Report{Tool: p.Tool.ID, Title: p.Tool.Title, Path: f.path()}
	if !inOriginalHome {
		p.RemoveTempFiles(f.writePath)
	}
	if !wanted && !f.isRecorded {
		p.noteCommands(f, f.text)
		if p.Operation == record.Uninstall && len(p.relayEntries(f.text)) > 0 {
			report.Outcome, report.Summary = tool.Skipped, "not connected"
			p.noteWhatStays(f.text, &report)
			p.reports = append(p.reports, report)
		}
		return
	}
	for _, folder := range f.folders {
		p.RemoveTempFiles(backupIn(folder))
	}
	err := f.err
	if err == nil {
		err = f.checkShape(slices.Concat(f.recorded.Entries, p.entries))
	}
	switch {
	case inOriginalHome:
		err = p.leaveToOriginalHome(f, wanted, &report)
	case wanted && err == nil:
		err = p.connect(f, &report)
	case !wanted && (err == nil || errors.Is(err, disk.ErrDangling)): // a dangling symlink holds no entries, so there is nothing to refuse
		err = p.disconnect(f, &report)
	}
	if err != nil {
		report.Refuse(err)
		p.blocked = p.blocked || f.isRecorded
		for _, folder := range f.formerFolders { // so that the retry finds this file again
			memory := p.final[folder]
			memory.Target = f.target
			p.final[folder] = memory
		}
	}
	p.reports = append(p.reports, report)
}

// checkEditable refuses a write that would fail, break a hard link, or make the file too large to read.
// byHand ends the hint.
func (f *onDisk) checkEditable(after []byte, byHand string) error {
	if len(after) > maxSize {
		return problem.New(f.path(), errors.New("too large: over 2 MiB with the new entries"), f.hintFor(disk.ErrTooLarge))
	}
	if !disk.Writable(f.target) {
		return problem.New(f.path(), errors.New("read-only"), "Make it writable, or "+byHand)
	}
	if !disk.Writable(filepath.Dir(f.target)) {
		return problem.New(f.path(), errors.New("its folder is read-only"), "Make it writable, or "+byHand)
	}
	if f.state.HardLinks > 1 {
		return problem.New(f.path(), disk.ErrHardLinked, "Use a symbolic link instead, or "+byHand)
	}
	if err := disk.Replaceable(f.target); err != nil {
		return problem.New(f.path(), err, "Make it an ordinary file, or "+byHand)
	}
	return nil
}

// encode returns the bytes that the file should hold, in its own encoding. With no edit, they are its present bytes.
func (f *onDisk) encode(result revision) []byte {
	if result.edited.Source == f.decoded.Source {
		return f.state.Data
	}
	return edit.EncodeLike(f.state.Data, []byte(result.edited.Source))
}

// originalOf returns the bytes that setup first found and their decoded text. The text is empty if the bytes are lost.
func (p *planner) originalOf(f *onDisk) (data []byte, text edit.JSONText) {
	data, found := p.Original(f.recorded.Original)
	if !found && f.recorded.Original == disk.Digest(f.state.Data) {
		data, found = f.state.Data, true
	}
	for _, folder := range f.folders { // an adopted setup has only its backup
		if backup, ours := p.ourBackup(folder); !found && ours && disk.Digest(backup.Data) == f.recorded.Original {
			data, found = backup.Data, true
		}
	}
	if found {
		text, _ = edit.Lenient.Read(f.path(), data, "") // it decoded when it was saved
	}
	return data, text
}

// format shows our own entries in a preview, and masks every other value.
func (p *planner) format(f *onDisk) edit.Format {
	shown := slices.Concat([]string{"command", hookTimeout}, lines(f.recorded.Entries), lines(p.entries))
	for _, slot := range p.Slots {
		shown = append(shown, slot.Matcher, slot.If, slot.FormerIf, gjson.Parse(slot.Value).String())
	}
	return edit.JSONWith(record.Without(shown, "")...)
}
