package jsonfile

import "maps"

// State is what setup remembers of a tool's settings files, by folder.
type State map[string]Memory

// Memory is what setup found in one folder, and what it added.
type Memory struct {
	FileExisted   bool   `json:"fileExisted"`
	BackupExisted bool   `json:"backupExisted"`
	FolderExisted bool   `json:"folderExisted"`
	Target        string `json:"target"`             // the file with symlinks resolved
	Original      string `json:"original,omitempty"` // SHA-256 of the bytes first found
	Backup        string `json:"backup,omitempty"`   // SHA-256 of the backup that setup made
	Created       bool   `json:"created,omitempty"`  // setup made the file, at first or in a repair

	Entries []Entry `json:"entries,omitempty"`
}

// Moved returns the state for a home that was renamed or copied, as tool.State describes.
// Entries keep their text, by which they are removed.
func (s State) Moved(move func(string) string) State {
	moved := State{}
	for folder, memory := range s {
		// A target that seems not to have moved may be the old home's file under its resolved name.
		if target := move(memory.Target); target != memory.Target {
			memory.Target = target
		} else {
			memory.Target = ""
		}
		moved[move(folder)] = memory
	}
	delete(moved, "")
	return moved
}

// clone returns a State that can be changed, even if s is nil.
func (s State) clone() State { return maps.Collect(maps.All(s)) }
