package tool

import (
	"maps"
	"path/filepath"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
)

// maxOriginal bounds a saved original; nothing larger is ever edited.
const maxOriginal = 2 << 20

// Writes is a list of planned changes.
type Writes struct {
	Steps      []Step
	Originals  map[string][]byte // to save before the steps, by digest
	TempFiles  []string          // temporary files that a killed run left
	OwnFolders []string          // that are ours even if no record says so, and go once the steps empty them
	// Unfamiliar lists the files of ours that the steps replace or remove, and whose text this
	// build would not write.
	Unfamiliar []string
	// Commands are those that the files will run afterwards, each with a file that holds it. A
	// probe that one of them names is not removed.
	Commands map[string]string

	view *disk.View
}

// NewWrites returns an empty list.
func NewWrites(view *disk.View) Writes {
	return Writes{Originals: map[string][]byte{}, Commands: map[string]string{}, view: view}
}

// Add appends another list.
func (w *Writes) Add(other Writes) {
	w.Steps = append(w.Steps, other.Steps...)
	w.TempFiles = record.Union(w.TempFiles, other.TempFiles...)
	w.OwnFolders = record.Union(w.OwnFolders, other.OwnFolders...)
	w.Unfamiliar = append(w.Unfamiliar, other.Unfamiliar...)
	maps.Copy(w.Originals, other.Originals)
	maps.Copy(w.Commands, other.Commands)
}

// Step is a change with what a preview says about it.
type Step struct {
	txn.Change
	Tool   string // empty for the product's own files
	Note   string
	Format edit.Format // how a file's bytes are shown
}

// Replace returns the step that takes path from before to after, or none when they are the same.
// An absent after deletes the file.
func Replace(path string, before, after disk.State, format edit.Format, note string) []Step {
	if before.Same(after) {
		return nil
	}
	change := txn.Change{Op: txn.Write, Path: path, Before: before, After: after}
	if !after.Exists() {
		change.Op = txn.Delete
	}
	return []Step{{Change: change, Note: note, Format: format}}
}

// Put plans to Replace a file, with any missing folders above it.
func (w *Writes) Put(path string, before, after disk.State, format edit.Format, note string) {
	if !before.Exists() && after.Exists() {
		w.MakeFolders(filepath.Dir(path))
	}
	w.Steps = append(w.Steps, Replace(path, before, after, format, note)...)
}

// Move plans to rename a file or link.
func (w *Writes) Move(from, to string, state disk.State, note string) {
	w.Steps = append(w.Steps, Step{Change: txn.Change{Op: txn.Move, Path: to, From: from, Before: state}, Note: note})
}

// MakeFolders plans dir and the missing folders above it. The planner records them as ours, and
// of several steps for one folder keeps the first.
func (w *Writes) MakeFolders(dir string) {
	for _, folder := range w.view.Missing(dir) {
		change := txn.Change{Op: txn.MakeFolder, Path: folder, After: disk.State{Kind: disk.Folder, Mode: 0o700}}
		w.Steps = append(w.Steps, Step{Change: change})
	}
}

// RemoveTempFiles plans to remove what a killed run left while writing any of paths.
func (w *Writes) RemoveTempFiles(paths ...string) {
	for _, path := range paths {
		if temp := txn.Temp(path); w.view.Kind(temp) == disk.File {
			w.TempFiles = record.Union(w.TempFiles, temp)
		}
	}
}

// SaveOriginal plans to keep data in our own folder, and returns the digest that finds it again.
// It is kept for as long as the tool's state holds that digest.
func (w *Writes) SaveOriginal(data []byte) string {
	digest := disk.Digest(data)
	w.Originals[digest] = data
	return digest
}

// OriginalPath is where the bytes with that digest are kept.
func (e Env) OriginalPath(digest string) string { return filepath.Join(e.Folder.Originals(), digest) }

// SavedOriginal returns the state of the file that should hold the bytes with that digest.
func (e Env) SavedOriginal(digest string) (disk.State, error) {
	return e.View.Load(e.OriginalPath(digest), maxOriginal)
}

// Original returns saved bytes, unless they are gone or no longer match their digest.
func (e Env) Original(digest string) ([]byte, bool) {
	if digest == "" {
		return nil, false
	}
	saved, err := e.SavedOriginal(digest)
	return saved.Data, err == nil && saved.Kind == disk.File && disk.Digest(saved.Data) == digest
}
