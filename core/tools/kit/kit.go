// Package kit makes a tool.Tool from a description: files of our own in the tool's folder, and
// entries in its settings.json. The tool may have several folders, which are ticked one by one.
//
// Start with [Tool], and with package pi for the shortest use of it. detect.go finds the folders,
// plan.go connects and disconnects them, and state.go is what the record keeps in between.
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
	About tool.Info // leave NewState nil, unless the tool has a Layout of its own
	// Folder returns the folder that the tool would use if it were started in this environment.
	Folder func(host.Host) string
	// OneFolder keeps the setup in the first folder that it connects, whatever Folder returns later.
	OneFolder bool
	// Files are written all together or not at all. They are written before any entry in
	// settings.json, and removed after the last entry has been.
	Files []ownfile.File
	// Settings returns the entries for settings.json. It is nil if that file is not edited.
	Settings func(grant.Speller) []jsonfile.Slot
	// Dialect is the JSON that the tool reads in that file.
	Dialect edit.Dialect
	// Grant describes the grant for the preview. It must spell each rule and hook as it is written,
	// so a tool that has portable paths uses Env.Speller.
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

// FoldersToVerify returns the folders that `relay verify` tries: the connected ones. With none, it returns
// the folder in use, so that the proof can say what is missing there.
func (t Tool) FoldersToVerify(env tool.Env) []string {
	stored := t.load(env.State)
	if folders := record.Without(stored.Folders(), stored.Declined...); len(folders) > 0 {
		return folders
	}
	return []string{t.Folder(env.Host)}
}
