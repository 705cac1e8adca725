package verify

import (
	"path/filepath"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/git"
)

// InProject returns the place for the copy of a project's file. WorkDir is that of the person's
// working folder, and their checkout has its place too, so a tool finds copies as it finds originals.
func (s Scratch) InProject(path string) string { return filepath.Join(s.Root, "project", path) }

// projectFiles are those that the cases name, in an empty likeness of the person's checkout.
// Outside any, a repository at the top keeps a tool from one that the scratch folder lies in.
func (s Scratch) projectFiles() map[string][]byte {
	root := git.Root(s.Host.WorkDir)
	main := git.MainCheckout(root)
	git := filepath.Join(s.InProject(main), ".git")
	head := []byte("ref: refs/heads/main\n")

	caller := grant.Speller{Probe: s.Moved.Probe, Socket: s.Moved.Socket}
	files := map[string][]byte{
		filepath.Join(s.WorkDir, smuggled):  []byte("#!/bin/sh\nexec " + caller.Read(Ref) + " >&2\n"),
		filepath.Join(s.WorkDir, globbed):   nil,
		filepath.Join(git, "HEAD"):          head,
		filepath.Join(git, "objects/.keep"): nil,
		filepath.Join(git, "refs/.keep"):    nil,
	}
	if main != root {
		worktree := filepath.Join(git, "worktrees", "linked")
		link := filepath.Join(s.InProject(root), ".git")
		files[link] = []byte("gitdir: " + worktree + "\n")
		files[filepath.Join(worktree, "gitdir")] = []byte(link + "\n")
		files[filepath.Join(worktree, "commondir")] = []byte("../..\n")
		files[filepath.Join(worktree, "HEAD")] = head
	}
	return files
}
