// Package git finds the Git checkout that a folder lies in, without running Git, which would
// run any program that the repository's configuration names.
package git

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"agentrelay.invalid/relay/core/sys/disk"
)

const maxGitFile = 1 << 16

// Root returns the nearest folder at or above dir that holds .git, or "".
func Root(dir string) string { return FindMarked(dir, ".git") }

// FindMarked returns the nearest folder at or above dir that holds one of the names, or "".
func FindMarked(dir string, names ...string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, name := range names {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return dir
			}
		}
	}
	return ""
}

// MainCheckout returns the main checkout of a linked worktree, given its root. Any other root, a
// submodule's included, is its own main checkout.
func MainCheckout(root string) string {
	worktrees := filepath.Dir(gitDir(root))
	if root == "" || worktrees == filepath.Clean(root) || filepath.Base(worktrees) != "worktrees" {
		return root
	}
	return filepath.Dir(filepath.Dir(worktrees))
}

// Branch returns the branch that a folder is on, the commit if it is on none, or "".
func Branch(dir string) string {
	const shortCommit = 7
	root := Root(dir)
	if !filepath.IsAbs(root) {
		return ""
	}
	head := firstLine(filepath.Join(gitDir(root), "HEAD"))
	branch, onBranch := strings.CutPrefix(head, "ref: refs/heads/")
	switch {
	case branch == ".invalid": // the repository keeps its refs in a reftable
		return ""
	case onBranch:
		return branch
	case strings.Trim(head, "0123456789abcdef") == "":
		return head[:min(len(head), shortCommit)]
	}
	return ""
}

// gitDir returns where Git keeps a checkout's state: .git, or, if .git is a file, the folder it names.
func gitDir(root string) string {
	dotGit := filepath.Join(root, ".git")
	linked, isLinked := strings.CutPrefix(firstLine(dotGit), "gitdir:")
	linked = strings.TrimSpace(linked)
	switch {
	case !isLinked:
		return dotGit
	case filepath.IsAbs(linked):
		return filepath.Clean(linked)
	}
	return filepath.Join(root, linked)
}

// firstLine returns a file's first line, or "" unless it is a small, readable file.
func firstLine(path string) string {
	data, _ := disk.ReadFile(path, maxGitFile)
	line, _, _ := strings.Cut(string(data), "\n")
	return strings.TrimSpace(line)
}

// SameWorktree reports whether two folders lie in one checkout or, outside any, are the same.
func SameWorktree(a, b string) bool { return disk.SameFile(top(a), top(b)) }

// SameRepository is SameWorktree for all of a repository's worktrees together.
func SameRepository(a, b string) bool { return disk.SameFile(repository(a), repository(b)) }

// repository returns the Git folder that all the worktrees of a folder's repository share, or
// outside any, the folder itself. The Git folder's parent would not do, since several bare
// repositories can be in one folder.
func repository(folder string) string {
	for dir := resolved(folder); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if isGitDir(dir) { // as for a hook of a bare repository
			return dir
		}
		if !disk.Exists(filepath.Join(dir, ".git")) {
			continue
		}
		if common := commonDir(gitDir(dir)); disk.Exists(common) {
			return common
		}
		return dir // its repository has been moved or deleted
	}
	return folder
}

// commonDir follows a linked worktree's Git folder to that of its repository.
func commonDir(gitDir string) string {
	common := firstLine(filepath.Join(gitDir, "commondir"))
	if filepath.IsAbs(common) {
		return common
	}
	return filepath.Join(gitDir, common)
}

func isGitDir(dir string) bool {
	return disk.Exists(filepath.Join(dir, "HEAD")) && disk.IsFolder(filepath.Join(dir, "objects")) && disk.IsFolder(filepath.Join(dir, "refs"))
}

// top returns the root of the checkout that holds dir or, outside any, dir itself.
func top(dir string) string {
	dir = resolved(dir)
	return cmp.Or(Root(dir), dir)
}

func resolved(dir string) string {
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		return target
	}
	return dir
}
