package tool

import (
	"path/filepath"
	"slices"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/txn"
)

// maxOriginal bounds a saved original; nothing larger is ever edited.
const maxOriginal = 2 << 20

// Draft is a plan being put together.
type Draft struct {
	Scene
	Operation record.Operation
	Choices   record.Choices

	// Intent is saved before the first edit and owns both what was ours and what will be, so
	// that it is right wherever the run stops. Final is saved after the last.
	Intent, Final record.Records

	Steps     []Step
	Reports   []Report
	Originals map[string][]byte // to save before the edits, by digest
	Scratch   []string          // temporary files that a killed run left
	Hooks     map[string]string // hook commands that will stand afterwards, each with a file that holds it
}

// Step is a change with what a preview says about it.
type Step struct {
	txn.Change
	Tool    string // empty for the product's own files
	Note    string
	Content Content
}

// Content says how a step's bytes may be shown.
type Content int

const (
	// Opaque bytes are described by the note alone: a program, or a copy that may hold tokens.
	Opaque Content = iota
	// Text is shown as it is.
	Text
	// Settings are decoded, and shown with the values under env hidden.
	Settings
)

// Wanted reports whether the tool should be connected afterwards.
func (d *Draft) Wanted(id string) bool { return slices.Contains(d.Choices.Tools, id) }

// Replace returns the step that takes path from before to after, or none when they are the same.
// An absent after deletes the file.
func Replace(path string, before, after disk.State, content Content, note string) []Step {
	if before.Same(after) {
		return nil
	}
	change := txn.Change{Op: txn.Write, Path: path, Before: before, After: after}
	if !after.Exists() {
		change.Op = txn.Delete
	}
	return []Step{{Change: change, Note: note, Content: content}}
}

// Put plans to Replace a file, with any missing folders above it.
func (d *Draft) Put(path string, before, after disk.State, content Content, note string) {
	if !before.Exists() && after.Exists() {
		d.MakeFolders(filepath.Dir(path))
	}
	d.Steps = append(d.Steps, Replace(path, before, after, content, note)...)
}

// Move plans to rename a file or link.
func (d *Draft) Move(from, to string, state disk.State, note string) {
	d.Steps = append(d.Steps, Step{Change: txn.Change{Op: txn.Move, Path: to, From: from, Before: state}, Note: note})
}

// MakeFolders plans dir and the missing folders above it, and records them as ours. Of several
// steps for one folder, the planner keeps the first.
func (d *Draft) MakeFolders(dir string) {
	missing := d.View.Missing(dir)
	d.Intent.Folders = record.Union(d.Intent.Folders, missing...)
	for _, folder := range missing {
		change := txn.Change{Op: txn.MakeFolder, Path: folder, After: disk.State{Kind: disk.Folder, Mode: 0o700}}
		d.Steps = append(d.Steps, Step{Change: change})
	}
}

// Sweep plans to remove what a killed run left while writing any of paths.
func (d *Draft) Sweep(paths ...string) {
	for _, path := range paths {
		if temp := txn.Temp(path); d.View.Kind(temp) == disk.File {
			d.Scratch = record.Union(d.Scratch, temp)
		}
	}
}

// SaveOriginal plans to keep data in our own folder, and returns the digest that finds it again.
func (d *Draft) SaveOriginal(data []byte) string {
	digest := disk.Digest(data)
	d.Originals[digest] = data
	return digest
}

// OriginalPath is where the bytes with that digest are kept.
func (s Scene) OriginalPath(digest string) string { return filepath.Join(s.Folder.Originals(), digest) }

// SavedOriginal returns the state of the file that should hold the bytes with that digest.
func (s Scene) SavedOriginal(digest string) (disk.State, error) {
	return s.View.Load(s.OriginalPath(digest), maxOriginal)
}

// Original returns saved bytes, unless they are gone or no longer match their digest.
func (s Scene) Original(digest string) ([]byte, bool) {
	if digest == "" {
		return nil, false
	}
	saved, err := s.SavedOriginal(digest)
	return saved.Data, err == nil && saved.Kind == disk.File && disk.Digest(saved.Data) == digest
}
