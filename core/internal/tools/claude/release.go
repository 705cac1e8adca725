package claude

import (
	"fmt"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/edit"
	"agentrelay.invalid/relay/core/internal/edit/splice"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools/claude/settings"
)

// release plans a settings file that should no longer hold our entries.
func (p *planner) release(f *file, past history, report *tool.Report) error {
	asFound := past.created && past.original == ""
	report.Outcome, report.Summary = tool.Skipped, "already gone"
	if f.state.Exists() {
		data, original := p.originalOf(f, past)
		result, err := reconcile(f.text, original, past.ours, entries{})
		if err != nil {
			return problem.New(f.path(), err, "Please report this, and "+removeByHand(past.ours))
		}
		after := f.state.With(f.edited(result))
		switch {
		case original != nil && sameContent(result.text, original, past.ours.containers):
			after = f.state.With(data)
			asFound = true
			report.Outcome, report.Summary = tool.Restored, "restored exactly"
		case past.created && splice.IsEmpty(splice.New(result.text).Get("")) && p.standsAlone(f):
			after = disk.State{}
			report.Outcome, report.Summary = tool.Removed, "removed: setup created it"
		case result.removed.empty():
			asFound = false
			report.Outcome, report.Summary = tool.Kept, "nothing to remove"
		default:
			asFound = false
			report.Outcome, report.Summary = tool.Kept, "your changes kept; only what setup added goes"
		}
		// A read-only file that our entries have left is done with, whatever its layout.
		if err := f.editable(after.Data, removeByHand(past.ours)); err != nil && result.removed.empty() {
			asFound = asFound && after.Same(f.state)
			after = f.state
			report.Outcome, report.Summary = tool.Skipped, "holds nothing of relay's"
		} else if err != nil {
			return err
		}
		p.Put(f.place, f.state, after, p.format(past), report.Summary)
		p.noteCommands(f, result.text)
		noteWhatStays(result.text, report)
	}
	for _, login := range f.logins {
		p.released[login] = asFound
		if _, ours := p.ourBackup(login); ours && !asFound {
			report.Notes = append(report.Notes, fmt.Sprintf("The backup %s stays, as the file has changed since setup.", p.Host.Short(backupIn(login))))
		}
	}
	return nil
}

// sameContent compares pruned text with the original, which is pruned too: a repair may have
// had to make again a container that the original held empty.
func sameContent(text, original []byte, containers []string) bool {
	pruned, err := reconcile(original, nil, entries{containers: containers}, entries{})
	return err == nil && edit.Equal(text, pruned.text)
}

// standsAlone reports whether the file is a login's own settings.json, rather than the far end of a link.
func (p *planner) standsAlone(f *file) bool {
	return slices.ContainsFunc(f.logins, func(login string) bool { return p.View.Kind(settingsIn(login)) == disk.File })
}

// ourBackup returns a login's backup, if setup made it and it is untouched.
func (p *planner) ourBackup(login string) (disk.State, bool) {
	digest := p.Stored.Files[login].Backup
	if digest == "" {
		return disk.State{}, false
	}
	backup, err := p.View.Load(backupIn(login), settings.MaxSize)
	return backup, err == nil && backup.Kind == disk.File && disk.Digest(backup.Data) == digest
}

// forget drops the released logins' backups and entries, after every settings file has been
// written. While one file is blocked, they all stay for the retry.
func (p *planner) forget(files []*file) {
	for _, f := range files {
		for _, login := range f.logins {
			asFound, released := p.released[login]
			entry, known := p.Final.Files[login]
			if !released {
				continue
			}
			if p.blocked {
				if known && entry.Target == f.target {
					p.Final.store(login, entry, entries{containers: entry.Containers})
				}
				continue
			}
			if backup, ours := p.ourBackup(login); ours && asFound {
				p.Put(backupIn(login), backup, disk.State{}, edit.Opaque, "setup's backup, no longer needed")
			}
			delete(p.Final.Files, login)
			delete(p.Final.Rules, settingsIn(login))
		}
	}
}

func removeByHand(ours entries) string {
	lines := slices.Concat([]string{"remove these by hand; then run the command again:"}, ours.hooks, ours.rules)
	if ours.direct {
		lines = append(lines, directEntry)
	}
	return strings.Join(lines, "\n  ")
}
