package opencode

import (
	"path/filepath"

	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/tools/kit"
)

// state is OpenCode's part of the record. It is a kit.Layout, because the shape of the record's
// openCode field is a promise: see docs/formats.md.
type state struct {
	Entry *entry `json:"openCode,omitempty"` // from the first setup until the uninstall
}

// entry is what setup found in OpenCode's plugins folder, and what it put there.
type entry struct {
	Folder               string `json:"folder"` // plugins/
	PluginExisted        bool   `json:"pluginExisted"`
	MarkerExisted        bool   `json:"markerExisted"`
	PluginsFolderExisted bool   `json:"pluginsFolderExisted"`
	Marker               string `json:"marker,omitempty"` // SHA-256 of the marker first found
	MarkerMode           uint32 `json:"markerMode,omitempty"`

	Plugins  []string `json:"plugins,omitempty"`  // SHA-256 of each plugin text that setup wrote
	Windows  []string `json:"windows,omitempty"`  // the same for the window plugin
	SetAside bool     `json:"setAside,omitempty"` // a stranger's file waits under the backup name
}

// Load implements kit.Layout.
func (s *state) Load() kit.State {
	if s.Entry == nil {
		return kit.State{}
	}
	return kit.State{Written: []kit.FolderState{{Path: filepath.Dir(s.Entry.Folder), Files: ownfile.State{
		pluginName: {Digests: s.Entry.Plugins, SetAside: s.Entry.SetAside},
		windowName: {Digests: s.Entry.Windows},
	}}}}
}

// Store implements kit.Layout.
func (s *state) Store(from kit.State) {
	var files ownfile.State
	for _, folder := range from.Written { // there is at most one
		files = folder.Files
		if s.Entry == nil { // the person has adopted a plugin that is already there
			s.Entry = &entry{Folder: filepath.Join(folder.Path, pluginsFolder), PluginExisted: true, PluginsFolderExisted: true}
		}
	}
	if s.Entry != nil {
		s.Entry.Plugins, s.Entry.SetAside = files[pluginName].Digests, files[pluginName].SetAside
		s.Entry.Windows = files[windowName].Digests
	}
}

// Folders implements tool.State.
func (s *state) Folders() []string {
	loaded := s.Load()
	return loaded.Folders()
}

// MovePaths implements tool.State.
func (s *state) MovePaths(move func(string) string) {
	if s.Entry == nil {
		return
	}
	if s.Entry.Folder = move(s.Entry.Folder); s.Entry.Folder == "" {
		s.Entry = nil
	}
}
