package jsonfile

import (
	"cmp"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/tools/tool"
)

// Lookalikes lists the entries that resemble ours and that no record accounts for. A setting is
// offered only beside another lookalike: one in its file, or one that the caller has found.
// When the person adopts an entry, update is called to change the State inside S, the tool's own state.
func Lookalikes[S any](f File, detected tool.Found, callerFoundSome bool, update func(*S, func(State) State)) (found []tool.Lookalike) {
	for _, file := range f.readFiles(nil, detected.Paths()) {
		if file.err != nil || len(file.folders) == 0 || file.checkOtherSetup() != nil {
			continue
		}
		var ours []Entry
		if f.SetUp { // without core-settings.json, even a rule that the rules file lists is offered
			ours = file.recorded.Entries
		}
		unowned := record.Without(f.relayEntries(file.text), ours...)
		if (len(unowned) > 0 || callerFoundSome) && !f.RulesLost {
			unowned = append(unowned, record.Without(f.relaySettings(file.text), ours...)...)
		}
		for _, entry := range unowned {
			lookalike := tool.NewLookalike(f.Tool.ID, file.path(), entry.String(), func(s *S) {
				update(s, func(state State) State { return file.claim(state.clone(), entry) })
			})
			lookalike.Meaning = f.meaningOf(entry)
			found = append(found, lookalike)
		}
	}
	return found
}

// relayEntries returns the hooks and rules in text that have the shape of ours, for any probe.
func (f File) relayEntries(text []byte) (entries []Entry) {
	for _, slot := range f.Slots {
		resembling := slices.DeleteFunc(Texts(text, slot.Kind, slot.Path), func(text string) bool {
			if slot.Kind == Hook {
				hook, ours := grant.ParseHook(text, "~")
				return !ours || hook.Verb != slot.Verb
			}
			_, exact := grant.ParseRule(text, "~") // one that the person reworded is theirs, and may hold a secret
			return !exact
		})
		entries = append(entries, Entries(slot.Kind, slot.Path, resembling...)...)
	}
	return entries
}

// relaySettings returns the settings in text that have the value which setup gives them.
func (f File) relaySettings(text []byte) (entries []Entry) {
	for _, slot := range f.Slots {
		if entry := (Entry{Setting, slot.Path, slot.Value}); slot.Kind == Setting && entry.isIn(text) {
			entries = append(entries, entry)
		}
	}
	return entries
}

func (f File) meaningOf(entry Entry) string {
	if entry.Kind != Rule {
		return f.Slots[slices.IndexFunc(f.Slots, func(slot Slot) bool { return slot.Path == entry.Path })].Meaning
	}
	speller, _ := grant.ParseRule(entry.Text, "~")
	rules, _ := speller.Rules() // it has just been parsed from one of them
	for _, rule := range rules {
		if rule.Text == entry.Text {
			return "Rule: " + strings.ToLower(rule.Purpose[:1]) + strings.TrimSuffix(rule.Purpose[1:], ".")
		}
	}
	return ""
}

// claim records an entry as ours, together with the lists and objects around it, and the backup that
// was made by the setup whose record is lost.
func (f *onDisk) claim(state State, entry Entry) State {
	folder := f.folders[0]
	memory, known := state[folder]
	if !known {
		memory = Memory{FileExisted: true, FolderExisted: true, Target: f.target}
	}
	if digest := f.backupFromBeforeSetup(folder); memory.Backup == "" && !memory.Created {
		memory.Backup = digest
		memory.Original = cmp.Or(digest, memory.Original)
	}
	// Setup backs up every file that it finds, so with no backup the lost setup made this one.
	if memory.Original == "" && f.View.Kind(backupIn(folder)) == disk.Absent {
		memory.Created = true
	}
	past, _ := f.mergeMemories(state)
	memory.Entries = record.Union(past.Entries, entry)
	for path := entry.Path; path != "" && !f.RulesLost; path, _ = edit.ParentPath(path) {
		if path != entry.Path || entry.Kind != Setting {
			memory.Entries = record.Union(memory.Entries, Entry{Kind: Container, Path: path})
		}
	}
	state[folder] = memory
	return state
}

// backupFromBeforeSetup returns the digest of a folder's backup, if that holds nothing of ours.
// Such a backup is removed only once the settings file has exactly the same bytes again.
func (f File) backupFromBeforeSetup(folder string) string {
	backup, err := f.View.Load(backupIn(folder), maxSize)
	if err != nil || backup.Kind != disk.File {
		return ""
	}
	text, err := f.Dialect.Decode("", backup.Data, "")
	if err != nil || len(f.relayEntries(text)) > 0 {
		return ""
	}
	return disk.Digest(backup.Data)
}
