package jsonfile

import (
	"fmt"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// release plans a settings file that should no longer hold our entries.
func (p *planner) release(f *onDisk, report *tool.Report) error {
	f.asFound = f.past.Created && f.past.Original == ""
	report.Outcome, report.Summary = tool.Skipped, "already gone"
	if f.state.Exists() {
		data, original := p.originalOf(f)
		result, err := reconcile(f.decoded, original, f.past.Entries, nil)
		if err != nil {
			return problem.New(f.path(), err, "Please report this, and "+removeByHand(f.past.Entries))
		}
		after := f.state.With(f.edited(result))
		switch {
		case original.Source != "" && sameContent(result.edited, original, f.past.Entries):
			after = f.state.With(data)
			f.asFound = true
			report.Outcome, report.Summary = tool.Restored, "restored exactly"
		case f.past.Created && edit.Equal(result.text, []byte("{}")) && len(result.edited.Comments) == 0 && p.standsAlone(f):
			after = disk.State{}
			report.Outcome, report.Summary = tool.Removed, "removed: setup created it"
		case len(result.removed) == 0:
			f.asFound = false
			report.Outcome, report.Summary = tool.Kept, "nothing to remove"
		default:
			f.asFound = false
			report.Outcome, report.Summary = tool.Kept, "your changes kept; only what setup added goes"
		}
		// A read-only file that our entries have left is done with, whatever its layout.
		if err := f.editable(after.Data, removeByHand(f.past.Entries)); err != nil && len(result.removed) == 0 {
			f.asFound = f.asFound && after.Same(f.state)
			after = f.state
			report.Outcome, report.Summary = tool.Skipped, "holds nothing of relay's"
		} else if err != nil {
			return err
		}
		p.Put(f.place, f.state, after, p.format(f), report.Summary)
		p.noteCommands(f, result.text)
		p.noteWhatStays(result.text, report)
	}
	f.released = true
	for _, folder := range f.folders {
		if _, ours := p.ourBackup(folder); ours && !f.asFound {
			report.Notes = append(report.Notes, fmt.Sprintf("The backup %s stays, as the file has changed since setup.", p.Host.Short(backupIn(folder))))
		}
	}
	return nil
}

// sameContent compares pruned text with the original, which is pruned too: a repair may have
// had to make again a container that the original held empty.
func sameContent(text, original edit.JSONText, ours []Entry) bool {
	pruned, err := reconcile(original, edit.JSONText{}, ofKind(ours, Container), nil)
	return err == nil && edit.Equal([]byte(text.Plain), pruned.text) && edit.SameComments(text, pruned.edited)
}

// standsAlone reports whether the file is a folder's own, rather than the far end of a link.
func (p *planner) standsAlone(f *onDisk) bool {
	return slices.ContainsFunc(f.folders, func(folder string) bool { return p.View.Kind(PathIn(folder)) == disk.File })
}

// ourBackup returns a folder's backup, if setup made it and it is untouched.
func (p *planner) ourBackup(folder string) (disk.State, bool) {
	digest := p.Stored[folder].Backup
	if digest == "" {
		return disk.State{}, false
	}
	backup, err := p.View.Load(backupIn(folder), maxSize)
	return backup, err == nil && backup.Kind == disk.File && disk.Digest(backup.Data) == digest
}

// forget drops a released file's backups and memories, after every settings file has been
// written. While one file is blocked, they all stay for the retry.
func (p *planner) forget(f *onDisk) {
	for _, folder := range f.folders {
		switch memory, known := p.final[folder]; {
		case !f.released:
		case !p.blocked:
			if backup, ours := p.ourBackup(folder); ours && f.asFound {
				p.Put(backupIn(folder), backup, disk.State{}, edit.Opaque, "setup's backup, no longer needed")
			}
			delete(p.final, folder)
		case known && memory.Target == f.target:
			memory.Entries = ofKind(memory.Entries, Container)
			p.final[folder] = memory
		}
	}
}

func removeByHand(ours []Entry) string {
	return "remove these by hand; then run the command again:\n  " + strings.Join(lines(ours), "\n  ")
}
