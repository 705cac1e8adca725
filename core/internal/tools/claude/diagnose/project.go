package diagnose

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/host"
)

// maxGitFile bounds a file in which Git keeps one path.
const maxGitFile = 8 << 10

// projectFiles lists the files of a session started in the working folder, weakest first. Only
// the local one is also taken from the root of the repository, and from a worktree's main checkout.
func projectFiles(h host.Host) []string {
	if h.WorkDir == "" {
		return nil
	}
	folders := []string{h.WorkDir}
	if root, found := repositoryRoot(h); found {
		folders = append(folders, root, mainCheckout(root))
	}
	files := []string{filepath.Join(h.WorkDir, ".claude", "settings.json")}
	for _, folder := range slices.Compact(folders) {
		files = append(files, filepath.Join(folder, ".claude", "settings.local.json"))
	}
	return files
}

func repositoryRoot(h host.Host) (root string, found bool) {
	for dir := h.WorkDir; dir != h.Home() && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir, true
		}
	}
	return "", false
}

// mainCheckout returns the folder that a worktree was made from. Any other checkout is its own.
func mainCheckout(root string) string {
	private, linked := pathIn(filepath.Join(root, ".git"))
	if !linked {
		return root
	}
	common, isWorktree := pathIn(filepath.Join(private, "commondir"))
	if !isWorktree { // a submodule
		return root
	}
	if filepath.Base(common) != ".git" { // a bare repository
		return common
	}
	return filepath.Dir(common)
}

// pathIn reads a file in which Git keeps one path, which may be relative to the file's folder.
func pathIn(file string) (path string, found bool) {
	text, err := disk.ReadFile(file, maxGitFile)
	if err != nil {
		return "", false
	}
	path = strings.TrimSpace(strings.TrimPrefix(string(text), "gitdir:"))
	if filepath.IsAbs(path) {
		return filepath.Clean(path), true
	}
	return filepath.Join(filepath.Dir(file), path), true
}
