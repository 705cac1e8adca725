// Package checkout finds the Git checkout that a folder lies in, without running Git.
package checkout

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"agentrelay.invalid/relay/core/internal/disk"
)

const maxGitFile = 1 << 16

// Root returns the nearest folder at or above dir that holds .git, or "".
func Root(dir string) string { return Marked(dir, ".git") }

// Marked returns the nearest folder at or above dir that holds one of the names, or "".
func Marked(dir string, names ...string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, name := range names {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return dir
			}
		}
	}
	return ""
}

// Main returns the main checkout of a linked worktree, given its root. Any other root, a
// submodule's included, is its own main checkout.
func Main(root string) string {
	if root == "" {
		return ""
	}
	text, err := disk.ReadFile(filepath.Join(root, ".git"), maxGitFile)
	if err != nil {
		return root
	}
	gitDir, linked := strings.CutPrefix(string(text), "gitdir:")
	gitDir = strings.TrimSpace(gitDir)
	if !filepath.IsAbs(gitDir) {
		gitDir = filepath.Join(root, gitDir)
	}
	worktrees := filepath.Dir(filepath.Clean(gitDir))
	if !linked || filepath.Base(worktrees) != "worktrees" {
		return root
	}
	return filepath.Dir(filepath.Dir(worktrees))
}

// SameWorktree reports whether two folders lie in one checkout or, outside any, are the same.
func SameWorktree(a, b string) bool { return isSame(top(a), top(b)) }

// SameRepository is SameWorktree for all of a repository's worktrees together.
func SameRepository(a, b string) bool { return isSame(Main(top(a)), Main(top(b))) }

func top(dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	return cmp.Or(Root(dir), dir)
}

func isSame(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
