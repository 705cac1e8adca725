package jsonfile

import (
	"bytes"
	"errors"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/edit"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/tool"
)

// planner plans every settings file.
type planner struct {
	*tool.Draft[State]
	File
	want     []Entry
	released map[string]bool // folders whose file is free of our entries, and whether it is as found
	blocked  bool            // some file that holds our entries cannot be edited
}

// Plan puts the slots' entries in the file of each wanted folder, and takes ours out of every other.
func (f File) Plan(env tool.Env, want tool.Want, wanted []string, grant tool.Grant) tool.Result {
	p := planner{Draft: tool.NewDraft[State](env, want), File: f, released: map[string]bool{}}
	p.Stored, p.Intent, p.Final = f.load(env.State), f.load(env.State), f.load(env.State)
	if want.Connected {
		p.want = f.wanted()
	}
	// Folders that were never ours are read too: a hook of theirs may name our probe.
	files := f.gather(env, p.Stored, wanted, want.Found.Paths())
	for _, file := range files {
		p.planFile(file, slices.ContainsFunc(file.folders, func(folder string) bool { return slices.Contains(wanted, folder) }))
	}
	p.forget(files)
	result := p.Result(grant)
	result.Intent, result.Final = f.Store(env.State, p.Intent), f.Store(env.State, p.Final)
	return result
}

func (p *planner) planFile(f *onDisk, wanted bool) {
	past := f.history(p.Stored)
	elsewhere := p.InOriginalHome(f.target)
	if !elsewhere && slices.ContainsFunc(f.folders, func(folder string) bool { return p.SharedWithOriginal(p.pathIn(folder)) }) {
		p.disown(f) // the copy is to it what a second machine is
		past = history{}
	}
	report := tool.Report{Tool: p.Tool.ID, Title: p.Tool.Title, Path: f.path()}
	if !elsewhere {
		p.Sweep(f.place)
	}
	if !wanted && !past.known {
		p.noteCommands(f, f.text)
		if p.Operation == record.Uninstall && len(p.relayEntries(f.text)) > 0 {
			report.Outcome, report.Summary = tool.Skipped, "not connected"
			p.noteWhatStays(f.text, &report)
			p.Reports = append(p.Reports, report)
		}
		return
	}
	for _, folder := range f.folders {
		p.Sweep(p.backupIn(folder))
	}
	err := f.err
	if err == nil {
		err = f.checkShape(slices.Concat(past.ours, p.want))
	}
	switch {
	case elsewhere:
		err = p.leaveToOriginalHome(f, wanted, &report)
	case wanted && err == nil:
		err = p.connect(f, past, &report)
	case !wanted && (err == nil || errors.Is(err, disk.ErrDangling)): // gone is all that a removal asks
		err = p.release(f, past, &report)
	}
	if err != nil {
		report.Refuse(err)
		p.blocked = p.blocked || past.known
		for _, folder := range f.former { // so that the retry finds this file again
			memory := p.Final[folder]
			memory.Target = f.target
			p.Final[folder] = memory
		}
	}
	p.Reports = append(p.Reports, report)
}

// editable refuses a write that would fail, or that leaves a file too large to be read.
func (f *onDisk) editable(after []byte, byHand string) error {
	if len(after) > maxSize {
		return problem.New(f.path(), errors.New("too large: over 2 MiB with the new entries"), f.hintFor(disk.ErrTooLarge))
	}
	if !disk.Writable(f.target) {
		return problem.New(f.path(), errors.New("read-only"), "Make it writable, or "+byHand)
	}
	if !disk.Writable(filepath.Dir(f.target)) {
		return problem.New(f.path(), errors.New("its folder is read-only"), "Make it writable, or "+byHand)
	}
	if err := disk.Replaceable(f.target); err != nil {
		return problem.New(f.path(), err, "Make it an ordinary file, or "+byHand)
	}
	return nil
}

// edited returns the bytes that the file should hold: with no edit, the very same, in their own encoding.
func (f *onDisk) edited(result revision) []byte {
	if bytes.Equal(result.text, f.text) {
		return f.state.Data
	}
	return result.text
}

// originalOf returns the bytes that setup first found and their decoded text, or nil text.
func (p *planner) originalOf(f *onDisk, past history) (data, text []byte) {
	data, found := p.Original(past.original)
	if !found && past.original == disk.Digest(f.state.Data) {
		data, found = f.state.Data, true
	}
	for _, folder := range f.folders { // an adopted setup has only its backup
		if backup, ours := p.ourBackup(folder); !found && ours && disk.Digest(backup.Data) == past.original {
			data, found = backup.Data, true
		}
	}
	if found {
		text, _ = edit.Decode(f.path(), data, "") // it decoded when it was saved
	}
	return data, text
}

// format shows our own entries in a preview, and masks every other value.
func (p *planner) format(past history) edit.Format {
	shown := slices.Concat([]string{"command", hookTimeout}, lines(past.ours), lines(p.want))
	for _, slot := range p.Slots {
		shown = append(shown, slot.Matcher, slot.If, slot.FormerIf, gjson.Parse(slot.Value).String())
	}
	return edit.JSONWith(record.Without(shown, "")...)
}
