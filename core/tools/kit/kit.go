// Package kit makes a tool.Tool from a description: files of our own in the tool's folder, and
// entries in its settings.json. The tool may have several folders, which are ticked one by one.
package kit

import (
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/files/jsonfile"
	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// Tool describes a tool's setup. A tool that does more embeds it.
type Tool struct {
	About tool.Info // without NewState
	// Folder returns the folder that the tool would use if it were started in this environment.
	Folder func(host.Host) string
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
	t.About.NewState = func() tool.State { return new(state) }
	return t.About
}

// Folders returns the connected folders of a Tool.
func Folders(env tool.Env) []string {
	stored := tool.StateOf[state](env.State)
	return record.Without(stored.Folders(), stored.Declined...)
}

// FoldersToProve returns the connected folders, or else the one in use, whose proof says what is missing.
func (t Tool) FoldersToProve(env tool.Env) []string {
	if folders := Folders(env); len(folders) > 0 {
		return folders
	}
	return []string{t.Folder(env.Host)}
}

// Detect implements tool.Tool. It finds the recorded folders, whatever the environment says
// today, and the one in use.
func (t Tool) Detect(env tool.Env, request tool.Request) (found tool.Found) {
	stored := tool.StateOf[state](env.State)
	named := slices.Contains(request.Tools, t.About.ID)
	// A further folder that the person deleted is not brought back.
	folders := slices.DeleteFunc(stored.Folders(), func(folder string) bool { return folder != stored.Folder && !disk.IsFolder(folder) })
	inUse := t.Folder(env.Host)
	isInUse := func(folder string) bool { return folder == inUse || disk.SameFile(folder, inUse) }
	installed := named || env.Host.LookPath(t.About.Program) != ""
	if !slices.ContainsFunc(folders, isInUse) && (disk.IsFolder(inUse) || installed && len(folders) == 0) {
		folders = append(folders, inUse)
	}
	for _, folder := range folders {
		declined := slices.Contains(stored.Declined, folder) && (!named || !isInUse(folder))
		found.Targets = append(found.Targets, tool.Target{
			Tool: t.About.ID, Title: t.About.Title, Path: folder, State: t.condition(env, stored, folder),
			Ticked: env.Wants(t.About.ID, request) && !declined,
		})
	}
	return found
}

// condition is that of the first file which is not as it should be.
func (t Tool) condition(env tool.Env, stored state, folder string) string {
	_, files := t.inspect(env, env.Proposed, folder)
	for _, file := range files {
		if !file.Current() {
			return file.Condition()
		}
	}
	if _, known := stored.Settings[folder]; t.Settings != nil && !known {
		return "not connected yet"
	}
	return "connected"
}

// Lookalikes implements tool.Tool.
func (t Tool) Lookalikes(env tool.Env, found tool.Found) (all []tool.Lookalike) {
	for _, folder := range found.Paths() {
		at, files := t.inspect(env, env.Proposed, folder)
		for i, file := range files {
			if file.Adoptable() {
				all = append(all, tool.NewLookalike(t.About.ID, file.Path, file.Question(), func(s *state) {
					claimed := t.withTexts(s.at(folder), i, []string{disk.Digest(file.Text)})
					claimed.Suffix = at.Suffix
					s.put(claimed)
				}))
			}
		}
	}
	if t.Settings != nil {
		all = append(all, jsonfile.Lookalikes(t.settingsFile(env, env.Proposed), found, len(all) > 0, (*state).updateSettings)...)
	}
	return all
}

// Copies returns each of our files in a folder, as it is now.
func (t Tool) Copies(env tool.Env, choices record.Choices, folder string) []ownfile.Copy {
	_, files := t.inspect(env, choices, folder)
	return files
}

// inspect reads each of our files in a folder, and returns them with what is recorded of it.
func (t Tool) inspect(env tool.Env, choices record.Choices, folder string) (at place, files []ownfile.Copy) {
	stored := tool.StateOf[state](env.State)
	at = stored.at(folder)
	isNew := !slices.Contains(stored.Folders(), folder)
	for i, file := range t.Files {
		found := file.Inspect(env, t.Info(), choices, folder, t.texts(at, i))
		if isNew && file.OnePerMachine && found.OfAnotherHome() && (choices.Portable() || env.Linked(found.Path)) {
			at.Suffix = "-" + disk.Digest([]byte(choices.Probe))[:8]
		}
		if file.OnePerMachine && at.Suffix != "" {
			extension := filepath.Ext(file.Name)
			file.Name = strings.TrimSuffix(file.Name, extension) + at.Suffix + extension
			found = file.Inspect(env, t.Info(), choices, folder, t.texts(at, i))
		}
		files = append(files, found)
	}
	return at, files
}
