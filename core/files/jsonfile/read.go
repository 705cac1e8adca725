package jsonfile

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

const maxSize = 2 << 20

// onDisk is one settings file, with every folder that leads to it.
type onDisk struct {
	File
	target        string // the path with every symlink resolved
	writePath     string // a folder's own settings.json, or target if all of those are symlinks
	folders       []string
	formerFolders []string // folders that led to this file at setup, and lead elsewhere now
	recorded      Memory   // what setup has done to the file so far
	isRecorded    bool     // the record has one of its folders

	state   disk.State
	decoded edit.JSONText // `{}` for a file that does not exist
	text    []byte        // as strict JSON
	err     error         // why it cannot be edited

	disconnected bool // the plan leaves none of our entries in the file
	asFound      bool // the plan leaves the file as setup first found it
}

// readFiles reads the settings file of each folder in first, in the record and in last, in that
// order. A file that several folders share is read once.
func (f File) readFiles(first, last []string) []*onDisk {
	var files []*onDisk
	byName := map[string]*onDisk{}
	at := func(path string) *onDisk {
		target, err := f.View.Resolve(path)
		target = cmp.Or(target, path)
		// The key is the folder's inode and the file's name. The file's own inode would merge hard
		// links, each of which has its own folder, and so its own Memory.
		name := disk.Identity(filepath.Dir(target)) + "/" + filepath.Base(target)
		if byName[name] == nil {
			byName[name] = &onDisk{File: f, target: target, writePath: target, err: err}
			files = append(files, byName[name])
		}
		return byName[name]
	}
	for _, folder := range record.Union(first, slices.Concat(slices.Sorted(maps.Keys(f.Stored)), last)...) {
		current := at(PathIn(folder))
		current.folders = append(current.folders, folder)
		if f.View.Kind(PathIn(folder)) != disk.Symlink {
			current.writePath = PathIn(folder)
		}
		if then := f.Stored[folder].Target; then != "" && f.View.Kind(then) == disk.File && at(then) != current {
			at(then).formerFolders = append(at(then).formerFolders, folder)
		}
	}
	for _, file := range files {
		file.read()
		file.recorded, file.isRecorded = file.mergeMemories(f.Stored)
	}
	return files
}

// TextIn returns the decoded text of a folder's file, or nil if it cannot be read.
func TextIn(env tool.Env, folder string) []byte {
	return File{Env: env}.readFiles([]string{folder}, nil)[0].text
}

func (f *onDisk) read() {
	if f.err == nil {
		f.state, f.err = f.View.Load(f.target, maxSize)
	}
	if f.err == nil && f.state.Exists() && f.state.Kind != disk.File {
		f.err = disk.ErrNotRegular
	}
	if f.err != nil {
		f.err = problem.New(f.path(), f.err, f.hintFor(f.err))
		return
	}
	f.decoded, f.err = f.Dialect.Read(f.path(), f.state.Data, f.mendHint())
	if f.err == nil {
		f.text = []byte(f.decoded.Plain)
		f.err = f.checkShape(nil)
	}
}

func (f File) hintFor(err error) string {
	switch {
	case errors.Is(err, disk.ErrTooLarge) && f.Strict:
		return f.Tool.Title + " ignores a settings file over 2 MiB. Shorten it, then run the command again."
	case errors.Is(err, disk.ErrTooLarge):
		return "Shorten it, then run the command again."
	case errors.Is(err, disk.ErrNotRegular), errors.Is(err, disk.ErrDangling):
		return "Put a regular file in its place, or remove it, then run the command again."
	}
	return "Make it readable, then run the command again."
}

func (f File) mendHint() string {
	if f.Strict {
		return f.Tool.Title + " ignores the whole file as it is. Mend that line, then run the command again."
	}
	return "relay cannot edit the file safely as it is. Change that line, then run the command again."
}

// path returns the name that the person knows the file by.
func (f *onDisk) path() string {
	if len(f.folders) == 0 {
		return f.target
	}
	return PathIn(f.folders[0])
}

// mergeMemories merges what the record says about the folders that lead, or led, to the file.
func (f *onDisk) mergeMemories(stored State) (past Memory, known bool) {
	for _, folder := range slices.Concat(f.folders, f.formerFolders) {
		memory, recorded := stored[folder]
		known = known || recorded
		past.Created = past.Created || memory.Created
		past.Original = cmp.Or(past.Original, memory.Original)
		past.Entries = record.Union(past.Entries, memory.Entries...)
	}
	return past, known
}
