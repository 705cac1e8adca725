package kit

import (
	"maps"
	"slices"

	"agentrelay.invalid/relay/core/files/jsonfile"
	"agentrelay.invalid/relay/core/tools/tool"
)

// state is the tool's part of the record. The first folder and its first file stand at the top,
// where releases that knew only one of each have them.
type state struct {
	place
	Others   []place        `json:"others,omitempty"`
	Declined []string       `json:"declined,omitempty"` // folders not to tick again
	Settings jsonfile.State `json:"settings,omitempty"`
}

// place is one of the tool's folders, with the SHA-256 of each text that setup wrote there.
type place struct {
	Folder string              `json:"folder,omitempty"`
	Texts  []string            `json:"texts,omitempty"` // of the first file
	Files  map[string][]string `json:"files,omitempty"` // of the others, by name
	// Suffix is in the name of each OnePerMachine file, where another machine has the usual name.
	Suffix string `json:"suffix,omitempty"`
}

func (s *state) places() []place {
	return slices.DeleteFunc(append([]place{s.place}, s.Others...), func(p place) bool { return p.Folder == "" })
}

func (s *state) setPlaces(places []place) {
	places = slices.DeleteFunc(places, func(p place) bool { return p.Folder == "" })
	s.place, s.Others = place{}, nil
	if len(places) > 0 {
		s.place, s.Others = places[0], places[1:]
	}
}

// at returns what is recorded of a folder, which may be nothing.
func (s *state) at(folder string) place {
	if i := slices.Index(s.Folders(), folder); i >= 0 {
		return s.places()[i]
	}
	return place{Folder: folder}
}

func (s *state) put(p place) {
	places := s.places()
	if i := slices.Index(s.Folders(), p.Folder); i >= 0 {
		places[i] = p
	} else {
		places = append(places, p)
	}
	s.setPlaces(places)
}

func (s *state) forget(folder string) {
	s.setPlaces(slices.DeleteFunc(s.places(), func(p place) bool { return p.Folder == folder }))
}

// Folders implements tool.State.
func (s *state) Folders() (folders []string) {
	for _, p := range s.places() {
		folders = append(folders, p.Folder)
	}
	return folders
}

// MovePaths implements tool.State.
func (s *state) MovePaths(move func(string) string) {
	places := s.places()
	for i := range places {
		places[i].Folder = move(places[i].Folder)
	}
	s.setPlaces(places)
	s.Declined = tool.MoveAll(s.Declined, move)
	s.Settings = s.Settings.Moved(move)
}

// texts returns what is recorded of the tool's file with that index.
func (t Tool) texts(p place, file int) []string {
	if file == 0 {
		return p.Texts
	}
	return p.Files[t.Files[file].Name]
}

func (t Tool) withTexts(p place, file int, texts []string) place {
	if file == 0 {
		p.Texts = texts
		return p
	}
	files := map[string][]string{}
	maps.Copy(files, p.Files)
	files[t.Files[file].Name] = texts
	maps.DeleteFunc(files, func(_ string, texts []string) bool { return len(texts) == 0 })
	p.Files = files
	return p
}
