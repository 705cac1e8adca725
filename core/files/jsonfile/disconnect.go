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

// disconnect plans a settings file that should no longer hold our entries.
func (p *planner) disconnect(f *onDisk, report *tool.Report) error {
	f.asFound = f.recorded.Created && f.recorded.Original == ""
	report.Outcome, report.Summary = tool.Skipped, "already gone"
	if f.state.Exists() {
		data, original := p.originalOf(f)
		result, err := reconcile(f.decoded, original, f.recorded.Entries, nil)
		if err != nil {
			return problem.New(f.path(), err, "Please report this, and "+removeByHand(f.recorded.Entries))
		}
		after := f.state.With(f.encode(result))
		switch {
		case original.Source != "" && sameContent(result.edited, original, f.recorded.Entries):
			after = f.state.With(data)
			f.asFound = true
			report.Outcome, report.Summary = tool.Restored, "restored exactly"
		case f.recorded.Created && edit.Equal(result.text, []byte("{}")) && len(result.edited.Comments) == 0 && p.isFoldersOwnFile(f):
			after = disk.State{}
			report.Outcome, report.Summary = tool.Removed, "removed: setup created it"
		case len(result.removed) == 0:
			f.asFound = false
			report.Outcome, report.Summary = tool.Kept, "nothing to remove"
		default:
			f.asFound = false
			report.Outcome, report.Summary = tool.Kept, "your changes kept; only what setup added goes"
		}
		// A file that cannot be edited is no obstacle if it holds none of our entries. Only its layout
		// would have been restored.
		if err := f.checkEditable(after.Data, removeByHand(f.recorded.Entries)); err != nil && len(result.removed) == 0 {
			f.asFound = f.asFound && after.Same(f.state)
			after = f.state
			report.Outcome, report.Summary = tool.Skipped, "holds nothing of relay's"
		} else if err != nil {
			return err
		}
		p.Put(f.writePath, f.state, after, p.format(f), report.Summary)
		p.noteCommands(f, result.text)
		p.noteWhatStays(result.text, report)
	}
	f.disconnected = true
	for _, folder := range f.folders {
		if _, ours := p.ourBackup(folder); ours && !f.asFound {
			report.Notes = append(report.Notes, fmt.Sprintf("The backup %s stays, as the file has changed since setup.", p.Host.Short(backupIn(folder))))
		}
	}
	return nil
}

// sameContent reports whether text, from which our entries have been removed, has the values and
// comments of the original. Our containers are removed from the original too if they are empty there:
// a repair may have had to add again a list or an object that the original held empty.
func sameContent(text, original edit.JSONText, ours []Entry) bool {
	pruned, err := reconcile(original, edit.JSONText{}, ofKind(ours, Container), nil)
	return err == nil && edit.Equal([]byte(text.Plain), pruned.text) && edit.SameComments(text, pruned.edited)
}

// isFoldersOwnFile reports whether the file is a folder's own settings.json, and not just the target of a symlink.
func (p *planner) isFoldersOwnFile(f *onDisk) bool {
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

// forget plans to delete a disconnected file's backups, and drops its folders from the record. It runs
// after every settings file has been planned: while one file is refused, they all stay for the retry.
func (p *planner) forget(f *onDisk) {
	for _, folder := range f.folders {
		switch memory, known := p.final[folder]; {
		case !f.disconnected:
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
