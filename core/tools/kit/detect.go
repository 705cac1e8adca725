package kit

import (
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/files/jsonfile"
	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/tools/tool"
)

// Detect implements tool.Tool. It finds the recorded folders, whatever the environment says
// today, and the folder that the tool would use now.
func (t Tool) Detect(env tool.Env, request tool.Request) (found tool.Found) {
	stored := t.load(env.State)
	named := slices.Contains(request.Tools, t.About.ID)
	var folders []string
	for i, folder := range stored.Folders() {
		if i == 0 || disk.IsFolder(folder) { // a further folder that the person deleted is not brought back
			folders = append(folders, folder)
		}
	}
	inUse := t.Folder(env.Host)
	isInUse := func(folder string) bool { return folder == inUse || disk.SameFile(folder, inUse) }
	installed := named || env.Host.LookPath(t.About.Program) != ""
	isFirst := len(folders) == 0
	if !slices.ContainsFunc(folders, isInUse) && (isFirst && installed || disk.IsFolder(inUse) && (isFirst || !t.OneFolder)) {
		folders = append(folders, inUse)
	}
	for _, folder := range folders {
		declined := slices.Contains(stored.Declined, folder) && (!named || !isInUse(folder))
		found.Targets = append(found.Targets, tool.Target{
			Tool: t.About.ID, Title: t.About.Title, Path: folder, State: t.condition(env, stored, folder),
			Ticked: env.StartsTicked(t.About.ID, request) && !declined,
		})
	}
	return found
}

// condition describes a folder by the first of our files there that is not as setup would write it.
func (t Tool) condition(env tool.Env, stored State, folder string) string {
	for _, file := range t.FilesIn(env, env.Proposed, folder) {
		if !file.Current() && !file.Companion {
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
		recorded, files := t.inspect(env, env.Proposed, folder)
		for _, asked := range files {
			if asked.Companion || !asked.Adoptable() {
				continue
			}
			all = append(all, tool.NewLookalike(t.About.ID, asked.Path, asked.Question(), func(part *record.Part) {
				state := t.load(*part)
				claimed := state.In(folder)
				claimed.Suffix = recorded.Suffix
				for _, file := range files {
					if file.Path == asked.Path || file.Companion && file.Adoptable() {
						claimed = claimed.with(file.Name, file.Adopt())
					}
				}
				state.put(claimed)
				*part = t.store(*part, state)
			}))
		}
	}
	if t.Settings != nil {
		all = append(all, jsonfile.Lookalikes(t.settingsFile(env, env.Proposed), found, len(all) > 0, t.updateSettings)...)
	}
	return all
}

// FilesIn returns each of our files in a folder, as it is now.
func (t Tool) FilesIn(env tool.Env, choices record.Choices, folder string) []ownfile.OnDisk {
	_, files := t.inspect(env, choices, folder)
	return files
}

// inspect reads each of our files in a folder, and returns them with what is recorded of the folder.
func (t Tool) inspect(env tool.Env, choices record.Choices, folder string) (recorded FolderState, files []ownfile.OnDisk) {
	stored := t.load(env.State)
	recorded = stored.In(folder)
	isNew := !slices.Contains(stored.Folders(), folder)
	for _, file := range t.Files {
		found := file.Inspect(env, t.Info(), choices, folder, recorded.Files)
		if isNew && file.OnePerMachine && found.OfAnotherHome() && (choices.Portable() || env.Symlinked(found.Path)) {
			recorded.Suffix = "-" + disk.Digest([]byte(choices.Probe))[:8]
		}
		if file.OnePerMachine && recorded.Suffix != "" {
			extension := filepath.Ext(file.Name)
			file.Name = strings.TrimSuffix(file.Name, extension) + recorded.Suffix + extension
			found = file.Inspect(env, t.Info(), choices, folder, recorded.Files)
		}
		files = append(files, found)
	}
	return recorded, files
}
