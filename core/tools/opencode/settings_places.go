package opencode

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/sys/git"
	"agentrelay.invalid/relay/core/sys/host"
)

// Names is what OpenCode, or a tool that is built on it, calls its settings.
type Names struct {
	Name  string // as in ~/.config/NAME/NAME.json, a project's .NAME folder, and NAME_CONFIG
	Agent string // the one that a session starts with

	// FormerFiles and FormerFolders are further names that it reads, in place of NAME.json and .NAME.
	FormerFiles, FormerFolders []string
}

// variable returns the name of one of the tool's environment variables.
func (n Names) variable(suffix string) string { return strings.ToUpper(n.Name) + "_" + suffix }

// settingsPlaces are where a session in the working folder looks. Each list of files has the weakest first.
type settingsPlaces struct {
	InFolder []string // the files in the config folder
	Stronger []string // those that outrank them
	Unranked []string // further files under a former name, whose rank is not known
	Folders  []string // the folders that can hold plugins and agents
}

// locate returns the places, given the tool's config folder.
func (n Names) locate(h host.Host, folder string, version2 bool) settingsPlaces {
	projects := projectFolders(h.WorkDir, version2)
	parents := slices.Clone(projects) // of the tool's own folders
	if !version2 {
		slices.Reverse(parents) // among these, version 1 lets the outermost win
		if !slices.Contains(parents, h.Home()) {
			parents = append(parents, h.Home())
		}
	}
	own, former := joinEach(parents, "."+n.Name), joinEach(parents, n.FormerFolders...)
	names := n.fileNames()
	return settingsPlaces{
		InFolder: joinEach([]string{folder}, slices.Concat(names, n.FormerFiles, []string{"config.json"})...),
		Stronger: append([]string{h.PathFrom(n.variable("CONFIG"))}, joinEach(slices.Concat(projects, own), names...)...),
		Unranked: append(joinEach(former, names...), joinEach(slices.Concat(projects, own, former), n.FormerFiles...)...),
		Folders:  slices.Concat(own, former, []string{folder}),
	}
}

// fileNames returns the names of the settings files in any one folder.
func (n Names) fileNames() []string { return []string{n.Name + ".json", n.Name + ".jsonc"} }

// agentFiles returns the Markdown files in a folder that could describe an agent.
func agentFiles(folder, agent string) []string {
	return joinEach(joinEach([]string{folder}, "agent", "agents", "mode", "modes"), agent+".md")
}

// projectFolders returns the folders down to dir. Version 1 starts at the checkout's root.
func projectFolders(dir string, version2 bool) []string {
	top := "/"
	if !version2 {
		top = cmp.Or(git.Root(dir), top)
	}
	var folders []string
	for folder := dir; filepath.IsAbs(folder); folder = filepath.Dir(folder) {
		folders = slices.Insert(folders, 0, folder)
		if folder == top {
			break
		}
	}
	return folders
}

// joinEach returns the path of each name in each folder.
func joinEach(folders []string, names ...string) (paths []string) {
	for _, folder := range folders {
		for _, name := range names {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	return paths
}
