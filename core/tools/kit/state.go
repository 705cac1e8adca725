package kit

import (
	"maps"
	"slices"

	"agentrelay.invalid/relay/core/files/jsonfile"
	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/tools/tool"
)

// State is what setup remembers of a Tool. It is the tool's part of the record, unless the tool has a Layout.
type State struct {
	Written  []FolderState  `json:"folders,omitempty"`  // in the order in which they were connected
	Declined []string       `json:"declined,omitempty"` // folders not to tick again
	Settings jsonfile.State `json:"settings,omitempty"`
}

// FolderState is what setup wrote in one of the tool's folders.
type FolderState struct {
	Path  string        `json:"path"`
	Files ownfile.State `json:"files,omitempty"`
	// Suffix is in the name of each OnePerMachine file, where another machine has the usual name.
	Suffix string `json:"suffix,omitempty"`
}

// Layout is a part of the record that holds a State in a shape of the tool's own. Such a tool
// returns its Layout from About.NewState.
type Layout interface {
	tool.State
	// Load converts the tool's shape to a State, and Store converts it back.
	Load() State
	Store(State)
}

// Load implements Layout.
func (s *State) Load() State { return *s }

// Store implements Layout.
func (s *State) Store(state State) { *s = state }

// Folders implements tool.State.
func (s *State) Folders() (paths []string) {
	for _, folder := range s.Written {
		paths = append(paths, folder.Path)
	}
	return paths
}

// MovePaths implements tool.State.
func (s *State) MovePaths(move func(string) string) {
	for i := range s.Written {
		s.Written[i].Path = move(s.Written[i].Path)
	}
	s.forget("")
	s.Declined = tool.MoveAll(s.Declined, move)
	s.Settings = s.Settings.Moved(move)
}

// In returns what is recorded of a folder, which may be nothing.
func (s *State) In(folder string) FolderState {
	if i := slices.Index(s.Folders(), folder); i >= 0 {
		return s.Written[i]
	}
	return FolderState{Path: folder}
}

func (s *State) put(folder FolderState) {
	if i := slices.Index(s.Folders(), folder.Path); i >= 0 {
		s.Written[i] = folder
	} else {
		s.Written = append(s.Written, folder)
	}
}

func (s *State) forget(folder string) {
	s.Written = slices.DeleteFunc(s.Written, func(f FolderState) bool { return f.Path == folder })
}

// with returns a copy in which one file has a new Memory.
func (f FolderState) with(name string, memory ownfile.Memory) FolderState {
	f.Files = maps.Collect(maps.All(f.Files))
	f.Files[name] = memory
	maps.DeleteFunc(f.Files, func(_ string, memory ownfile.Memory) bool { return memory.IsEmpty() })
	return f
}

func (t Tool) decode(part record.Part) Layout {
	layout := t.Info().NewState().(Layout)
	_ = part.Decode(layout) // a part that does not decode is reported when the record is opened
	return layout
}

// load returns a new copy of the state that a part of the record holds.
func (t Tool) load(part record.Part) State { return t.decode(part).Load() }

// store returns the part with a new state in it.
func (t Tool) store(part record.Part, state State) record.Part {
	layout := t.decode(part)
	layout.Store(state)
	return record.PartOf(layout)
}
