package core

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

const (
	settingsNote = "the record of your choices, and of what setup found"
	rulesNote    = "the record of the rules that setup added"
)

// recordSteps saves the records ahead of the edits, if there are any, and again after them.
// The settings record is the first to come and the last to go.
func (b *builder) recordSteps(edits bool, ownFolders []tool.Step) (intent, final []tool.Step) {
	settings, rules := b.settingsFile, b.rulesFile
	put := func(path string, state *disk.State, data []byte, note string) {
		next := disk.State{}
		if data != nil {
			next = disk.NewFile(data, 0o600)
		}
		b.Steps = append(b.Steps, tool.Replace(path, *state, next, edit.Text, note)...)
		*state = next
	}
	// An uninstall with no record to go by makes none.
	recorded := b.SetUp || b.Operation != record.Uninstall
	b.noteUnfinished()

	intent = b.collect(func() {
		if recorded && (edits || !b.SetUp || b.leaving()) {
			put(b.Folder.Settings(), &settings, b.Intent.EncodeSettings(), settingsNote)
			put(b.Folder.Rules(), &rules, b.Intent.EncodeRules(), rulesNote)
		}
	})
	final = b.collect(func() {
		if b.leaving() {
			b.markOwnFolders(ownFolders)
			put(b.Folder.Rules(), &rules, nil, rulesNote)
			put(b.Folder.Settings(), &settings, nil, settingsNote)
		} else if recorded {
			put(b.Folder.Rules(), &rules, b.Final.EncodeRules(), rulesNote)
			put(b.Folder.Settings(), &settings, b.Final.EncodeSettings(), settingsNote)
		}
	})
	return intent, final
}

// noteUnfinished keeps the flag for as long as some run has work left.
func (b *builder) noteUnfinished() {
	earlier := b.Stored.Unfinished
	switch {
	case b.Operation == record.Uninstall:
	case b.Partial && earlier != b.Operation:
		b.Final.Unfinished = earlier
	default:
		b.Final.Unfinished = ""
	}
	if earlier != "" && b.Operation == record.Setup {
		found := problem.Drift("interrupted", b.Folder.Settings(), "An earlier "+string(earlier)+" did not finish.")
		found.Hint = "Run `relay init --yes` to be set up, or `relay uninstall` to remove everything."
		b.own.Findings = append(b.own.Findings, found)
	}
}

func (b *builder) saveOriginals() error {
	for _, digest := range slices.Sorted(maps.Keys(b.Originals)) {
		saved, err := b.SavedOriginal(digest)
		if err != nil {
			return problem.New(b.OriginalPath(digest), err, "Remove it, then run the command again.")
		}
		b.Put(b.OriginalPath(digest), saved, disk.NewFile(b.Originals[digest], 0o600), edit.Opaque, "a file's bytes as they are now, for an exact restore")
	}
	return nil
}

// dropOriginals removes the saved originals that no record names any more.
func (b *builder) dropOriginals() {
	ourFolder := slices.Contains(b.Intent.Folders, b.Folder.Originals())
	named := regexp.MustCompile(`[0-9a-f]{64}`)
	for _, path := range disk.List(b.Folder.Originals()) {
		digest := named.FindString(filepath.Base(path))
		if digest == "" || !ourFolder && !b.Stored.Mentions(digest) {
			continue
		}
		b.RemoveTempFiles(b.OriginalPath(digest))
		if saved, err := b.SavedOriginal(digest); err == nil && path == b.OriginalPath(digest) && !b.Final.Mentions(digest) && (b.SetUp || b.leaving()) {
			b.Put(path, saved, disk.State{}, edit.Opaque, "a saved original, no longer needed")
		}
	}
}
