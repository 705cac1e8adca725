package roster

import (
	"path/filepath"
	"strings"

	"agentrelay.invalid/relay/core/internal/disk"
)

const (
	maxGitLine  = 4096
	shortCommit = 7
)

// branchOf returns the git branch that a folder is on, the commit if it is on none, or "". It
// reads the files itself, since running git would run what the repository's configuration names.
func branchOf(folder string) string {
	for filepath.IsAbs(folder) {
		gitDir := filepath.Join(folder, ".git")
		if linked, isWorktree := strings.CutPrefix(firstLine(gitDir), "gitdir: "); isWorktree {
			gitDir = linked
			if !filepath.IsAbs(linked) {
				gitDir = filepath.Join(folder, linked)
			}
		}
		if head := firstLine(filepath.Join(gitDir, "HEAD")); head != "" {
			return branchIn(head)
		}
		if folder == filepath.Dir(folder) {
			break
		}
		folder = filepath.Dir(folder)
	}
	return ""
}

func branchIn(head string) string {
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

// firstLine returns "" for what is not a small, readable file.
func firstLine(path string) string {
	data, _ := disk.ReadFile(path, maxGitLine)
	line, _, _ := strings.Cut(string(data), "\n")
	return strings.TrimSpace(line)
}
