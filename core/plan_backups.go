package core

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// backUpAdopted copies each adopted file that may hold the person's edits, and that steps replace
// or remove. Once the record is lost, an edited file cannot be told from a file of another release.
func (b *builder) backUpAdopted(steps []tool.Step) {
	for _, step := range steps {
		if len(b.adopted) == 0 || !slices.Contains(b.Unfamiliar, step.Path) {
			continue
		}
		digest := disk.Digest(step.Before.Data)
		if b.plan.home.stored.Mentions(digest) { // the file was already ours, and was not adopted
			continue
		}
		backup := step.Path + ".relay-backup-" + digest[:8]
		b.RemoveTempFiles(backup)
		if b.View.Kind(backup) == disk.Absent {
			b.Put(backup, disk.State{}, disk.NewFile(step.Before.Data, 0o600), edit.Opaque, "a copy of the adopted file, in case you had edited it")
			b.Steps[len(b.Steps)-1].Tool = step.Tool
		}
	}
}

// saveOriginals keeps each file's bytes from before its first edit, for an exact restore.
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
	ourFolder := slices.Contains(b.intent.Folders, b.Folder.Originals())
	named := regexp.MustCompile(`[0-9a-f]{64}`)
	for _, path := range disk.List(b.Folder.Originals()) {
		digest := named.FindString(filepath.Base(path))
		if digest == "" || !ourFolder && !b.stored.Mentions(digest) {
			continue
		}
		b.RemoveTempFiles(b.OriginalPath(digest))
		if saved, err := b.SavedOriginal(digest); err == nil && path == b.OriginalPath(digest) && !b.final.Mentions(digest) && (b.SetUp || b.removesAll()) {
			b.Put(path, saved, disk.State{}, edit.Opaque, "a saved original, no longer needed")
		}
	}
}
