package tool

import (
	"maps"
	"path/filepath"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
)

// Writes is a list of planned changes.
type Writes struct {
	Steps      []Step
	Originals  map[string][]byte // file contents to save in relay's folder before the steps run, by digest
	TempFiles  []string          // temporary files to delete, such as those that a killed run left
	OwnFolders []string          // folders to remove once the steps empty them, even if the record does not list them
	// Unfamiliar lists the files of ours that the steps replace or remove, and whose text this
	// build would not write.
	Unfamiliar []string
	// Commands maps each command that the files will hold afterwards to a file that holds it.
	// A probe that one of the commands names is not removed.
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

// Move plans to rename a file or symlink.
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

// RemoveTempFiles plans to delete the temporary files that a killed run left while writing any of paths.
func (w *Writes) RemoveTempFiles(paths ...string) {
	for _, path := range paths {
		if temp := txn.Temp(path); w.view.Kind(temp) == disk.File {
			w.TempFiles = record.Union(w.TempFiles, temp)
		}
	}
}
