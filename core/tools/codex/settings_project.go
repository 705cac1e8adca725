package codex

import (
	"cmp"
	"path/filepath"
	"slices"

	"agentrelay.invalid/relay/core/sys/git"
)

// trustedFolders returns the folders from the project's root down to dir that the person trusts.
// A worktree has its main checkout's trust, but only its own settings.
func trustedFolders(layers []configFile, dir string) []string {
	if dir == "" {
		return nil
	}
	root := projectRoot(layers, dir)
	inherited := cmp.Or(trust(layers, root), trust(layers, git.MainCheckout(git.Root(dir))))
	var folders []string
	for folder := dir; ; folder = filepath.Dir(folder) {
		if cmp.Or(trust(layers, folder), inherited) == "trusted" {
			folders = slices.Insert(folders, 0, folder)
		}
		if folder == root {
			return folders
		}
	}
}

// projectRoot returns the nearest folder that holds one of project_root_markers, or else dir.
func projectRoot(layers []configFile, dir string) string {
	markers, _ := strongest(layers, func(s configKeys) *[]string { return s.RootMarkers })
	if markers == nil {
		return cmp.Or(git.Root(dir), dir)
	}
	return cmp.Or(git.FindMarked(dir, *markers...), dir)
}

func trust(layers []configFile, folder string) string {
	if folder == "" {
		return ""
	}
	resolved, _ := filepath.EvalSymlinks(folder)
	level, _ := strongest(layers, func(s configKeys) string { return cmp.Or(s.Projects[folder].Trust, s.Projects[resolved].Trust) })
	return level
}
