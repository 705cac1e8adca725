package claude

import (
	"path/filepath"

	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/git"
	"agentrelay.invalid/relay/core/sys/host"
)

// projectFiles lists the files of a session started in the working folder, weakest first. Only
// the local one is also taken from the root of the repository, and from a worktree's main checkout.
func projectFiles(h host.Host) []string {
	if h.WorkDir == "" {
		return nil
	}
	root := git.Root(h.WorkDir)
	roots := record.Without([]string{root, git.MainCheckout(root)}, "", h.Home())
	files := []string{filepath.Join(h.WorkDir, ".claude", "settings.json")}
	for _, folder := range record.Union([]string{h.WorkDir}, roots...) {
		files = append(files, filepath.Join(folder, ".claude", "settings.local.json"))
	}
	return files
}
