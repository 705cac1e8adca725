// Package kit makes a tool.Tool from a description: files of our own in the tool's folder, and
// entries in its settings.json. The tool may have several folders, which are ticked one by one.
//
// Start with [Tool], and with package pi for the shortest use of it. detect.go finds the folders,
// plan.go connects and releases them, and state.go is what the record keeps in between.
package kit

import (
	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/files/jsonfile"
	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// Tool describes a tool's setup. A tool that does more embeds it.
type Tool struct {
	About tool.Info // NewState is nil, unless it returns a Layout
	// Folder returns the folder that the tool would use if it were started in this environment.
	Folder func(host.Host) string
	// OneFolder keeps the setup in the first folder that it connects, whatever Folder returns later.
	OneFolder bool
	// Files are written all or none, before any entry in the settings, and removed after the last.
	Files []ownfile.File
	// Settings returns the entries for settings.json. It is nil if that file is not edited.
	Settings func(grant.Speller) []jsonfile.Slot
	// Dialect is the JSON that the tool reads in that file.
	Dialect edit.Dialect
	// Grant spells each rule and hook as it is written, which with portable paths is by Env.Speller.
	Grant func(tool.Env, record.Choices) tool.Grant
	// Check says what would defeat the setup in a folder, given its first report. It may be nil.
	Check func(env tool.Env, want tool.Want, folder string, report tool.Report) []problem.Finding
}

var _ tool.Tool = Tool{}

// Info implements tool.Tool.
func (t Tool) Info() tool.Info {
	if t.About.NewState == nil {
		t.About.NewState = func() tool.State { return new(State) }
	}
	return t.About
}

// Folders returns the connected folders of a Tool that has no Layout of its own.
func Folders(env tool.Env) []string {
	stored := tool.StateOf[State](env.State)
	return record.Without(stored.Folders(), stored.Declined...)
}

// FoldersToProve returns the connected folders, or else the one in use, whose proof says what is missing.
func (t Tool) FoldersToProve(env tool.Env) []string {
	stored := t.load(env.State)
	if folders := record.Without(stored.Folders(), stored.Declined...); len(folders) > 0 {
		return folders
	}
	return []string{t.Folder(env.Host)}
}
