package diagnose

import (
	"path/filepath"
	"slices"

	"agentrelay.invalid/relay/core/internal/checkout"
	"agentrelay.invalid/relay/core/internal/host"
)

// projectFiles lists the files of a session started in the working folder, weakest first. Only
// the local one is also taken from the root of the repository, and from a worktree's main checkout.
func projectFiles(h host.Host) []string {
	if h.WorkDir == "" {
		return nil
	}
	root := checkout.Root(h.WorkDir)
	folders := []string{h.WorkDir}
	for _, folder := range []string{root, checkout.Main(root)} {
		if folder != "" && folder != h.Home() && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	files := []string{filepath.Join(h.WorkDir, ".claude", "settings.json")}
	for _, folder := range folders {
		files = append(files, filepath.Join(folder, ".claude", "settings.local.json"))
	}
	return files
}
