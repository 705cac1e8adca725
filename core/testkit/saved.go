package testkit

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// Saved is a folder's content at one moment. A test that tries hundreds of faults on one home restores
// it after each, which is many times quicker than setting it up again.
type Saved struct {
	Tree  Tree
	dir   string
	modes map[string]fs.FileMode
	data  map[string]string // a file's bytes, or a symlink's target
}

// Save remembers a folder that holds only files, folders and symlinks.
func Save(t T, dir string) Saved {
	t.Helper()
	s := Saved{Tree: Snapshot(t, dir), dir: dir, modes: map[string]fs.FileMode{}, data: map[string]string{}}
	for name := range s.Tree {
		path := filepath.Join(dir, name)
		info, err := os.Lstat(path)
		Must(t, err)
		if s.modes[name] = info.Mode(); info.Mode().IsRegular() {
			s.data[name] = Read(t, path)
		} else if !info.IsDir() {
			s.data[name], err = os.Readlink(path)
			Must(t, err)
		}
	}
	return s
}

// Restore puts the folder back as it was saved, given a snapshot of it as it is now. It touches only what differs.
func (s Saved) Restore(t T, now Tree) {
	t.Helper()
	for name, content := range now {
		if s.Tree[name] != content {
			Must(t, os.RemoveAll(filepath.Join(s.dir, name)))
		}
	}
	made := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(s.Tree)) { // a folder sorts before what it holds
		if s.Tree[name] == now[name] && !made[filepath.Dir(name)] {
			continue
		}
		made[name] = true
		switch path, mode := filepath.Join(s.dir, name), s.modes[name]; {
		case mode.IsDir():
			Must(t, os.Mkdir(path, 0o700))
			Must(t, os.Chmod(path, mode))
		case mode.IsRegular():
			Must(t, os.WriteFile(path, []byte(s.data[name]), 0o600))
			Must(t, os.Chmod(path, mode))
		default:
			Must(t, os.Symlink(s.data[name], path))
		}
	}
}
