package verify

import (
	"path/filepath"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/git"
)

// InProject returns the scratch path for the copy of a project's file. The whole real path is repeated
// under the scratch folder, as it is for WorkDir, so a tool that searches upwards from WorkDir finds the
// copies where it would find the originals.
func (s Scratch) InProject(path string) string { return filepath.Join(s.Root, "project", path) }

// projectFiles returns the files that the cases name, and an empty git repository that is laid out like the
// person's checkout or worktree. If the person is in no checkout, the repository goes at the top of the
// copy, so that the tool does not find a real repository that holds the scratch folder.
func (s Scratch) projectFiles() map[string][]byte {
	root := git.Root(s.Host.WorkDir)
	main := git.MainCheckout(root)
	gitDir := filepath.Join(s.InProject(main), ".git")
	head := []byte("ref: refs/heads/main\n")

	caller := grant.Speller{Probe: s.Moved.Probe, Socket: s.Moved.Socket}
	files := map[string][]byte{
		filepath.Join(s.WorkDir, smuggledScript): []byte("#!/bin/sh\nexec " + caller.Read(Ref) + " >&2\n"),
		filepath.Join(s.WorkDir, globbedFile):    nil,
		filepath.Join(gitDir, "HEAD"):            head,
		filepath.Join(gitDir, "objects/.keep"):   nil,
		filepath.Join(gitDir, "refs/.keep"):      nil,
	}
	if main != root {
		worktree := filepath.Join(gitDir, "worktrees", "linked")
		gitFile := filepath.Join(s.InProject(root), ".git")
		files[gitFile] = []byte("gitdir: " + worktree + "\n")
		files[filepath.Join(worktree, "gitdir")] = []byte(gitFile + "\n")
		files[filepath.Join(worktree, "commondir")] = []byte("../..\n")
		files[filepath.Join(worktree, "HEAD")] = head
	}
	return files
}
