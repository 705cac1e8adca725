package jsonfile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// connect plans a settings file that should hold our entries.
func (p *planner) connect(f *onDisk, report *tool.Report) error {
	if !f.isRecorded {
		if err := f.checkOtherSetup(); err != nil {
			return err
		}
	}
	_, original := p.originalOf(f)
	result, err := reconcile(f.decoded, original, f.recorded.Entries, p.Slots)
	if err != nil {
		return problem.New(f.path(), err, "Nothing was written. Please report this, with the file's layout.")
	}
	after := disk.NewFile(result.text, 0o600)
	if f.state.Exists() {
		after = f.state.With(f.encode(result))
	}
	summary, findings := p.Review(f.path(), result.text)
	report.Outcome, report.Summary = tool.Unchanged, summary
	if !after.Same(f.state) {
		if err := f.checkEditable(after.Data, p.addByHand()); err != nil {
			return err
		}
		report.Outcome = tool.Connected
		report.Notes = p.caveats(f)
		report.Findings = p.drift(f, result)
		p.backUp(f)
		p.Put(f.writePath, f.state, after, p.format(f), report.Summary)
	}
	report.Findings = slices.Concat(report.Findings, findings, p.checkOtherEntries(f, result))
	p.noteCommands(f, result.text)

	for _, folder := range f.folders {
		memory := p.memoryOf(f, folder)
		memory.Original, memory.Created = f.recorded.Original, f.recorded.Created
		memory.Entries = record.Union(f.recorded.Entries, result.ours...)
		p.intent[folder] = memory
		memory.Target, memory.Entries = f.target, result.ours
		p.final[folder] = memory
	}
	return nil
}

// memoryOf returns what to remember of a folder. What the first setup found there is never overwritten.
func (p *planner) memoryOf(f *onDisk, folder string) Memory {
	if memory, known := p.intent[folder]; known {
		return memory
	}
	return Memory{
		FileExisted:   f.state.Exists(),
		BackupExisted: p.View.Kind(backupIn(folder)) != disk.Absent,
		FolderExisted: p.View.Kind(folder) != disk.Absent,
		Target:        f.target,
	}
}

// backUp plans the saved original and the person's backup, ahead of the file's first edit.
func (p *planner) backUp(f *onDisk) {
	if !f.state.Exists() {
		f.recorded.Created = true
		return
	}
	if _, saved := p.Original(f.recorded.Original); !saved && !f.recorded.Created && !anyIn(f.recorded.Entries, f.text) {
		f.recorded.Original = p.SaveOriginal(f.state.Data)
	}
	folder := f.folders[0]
	holdsHook := anyIn(ofKind(slices.Concat(f.recorded.Entries, p.entries), Hook), f.text)
	if !holdsHook && f.recorded.Original == disk.Digest(f.state.Data) && p.View.Kind(backupIn(folder)) == disk.Absent && disk.Writable(folder) {
		backup := disk.NewFile(f.state.Data, f.state.Mode&0o600)
		backup.Owner = f.state.Owner
		p.Put(backupIn(folder), disk.State{}, backup, edit.Opaque, "an exact copy of "+fileName+" as it is now, for you")
		memory := p.memoryOf(f, folder)
		memory.Backup = f.recorded.Original
		p.intent[folder] = memory
	}
}

// caveats returns what the person should know before this file is written.
func (p *planner) caveats(f *onDisk) (notes []string) {
	if p.Symlinked(f.path()) {
		note := fmt.Sprintf("A link leads to %s. The link stays and that file is edited", p.Host.Short(f.target))
		if !p.Choices.Portable() && len(ofKind(p.entries, Hook, Rule)) > 0 {
			note += ", so this machine's paths go into what may be shared dotfiles"
		}
		notes = append(notes, note+".")
	}
	for _, folder := range f.folders[1:] {
		notes = append(notes, fmt.Sprintf("The login %s shares this file, which is edited once.", p.Host.Short(folder)))
	}
	return notes
}

// drift names what a file lacks, for `relay status`.
func (p *planner) drift(f *onDisk, result revision) (found []problem.Finding) {
	add := func(code, cause string) { found = append(found, problem.Drift(code, f.path(), cause)) }
	if !f.isRecorded {
		add("login-not-connected", "This login is neither connected nor declined.")
		return found
	}
	for _, slot := range p.Slots {
		added, removed := slot.count(result.added), slot.count(result.removed)
		switch {
		case added+removed == 0:
		case slot.Kind == Setting:
			add(slot.Code+"-changed", slot.Path+" is not as you chose.")
		case slot.Kind == Rule && removed > 0:
			add(slot.Code+"-outdated", "The permission rules name another probe or socket.")
		case slot.Kind == Rule:
			add(slot.Code+"-missing", fmt.Sprintf("Permission rules are missing: %d of the %s.", added, inWords(len(slot.Want))))
		case removed > 0:
			add(slot.Code+"-outdated", "The "+slot.Noun+" is not as this setup would write it.")
		default:
			add(slot.Code+"-missing", "The "+slot.Noun+" is gone.")
		}
	}
	return found
}

func inWords(count int) string {
	return cmp.Or(map[int]string{5: "five", 6: "six"}[count], strconv.Itoa(count))
}

// count returns how many of the entries belong in the slot.
func (s Slot) count(entries []Entry) int {
	return len(slices.DeleteFunc(ofKind(entries, s.Kind), func(e Entry) bool { return e.Path != s.Path }))
}

// addByHand tells someone whose settings are generated, as under Nix, what to put in them.
func (p *planner) addByHand() string {
	fresh, _ := reconcile(edit.ReadJSONText("{}"), edit.JSONText{}, nil, p.Slots) // `{}` always takes an edit
	return "merge this into it by hand; then run the command again:\n" + string(fresh.text)
}
