package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Writable reports whether path, or else the nearest folder above it, is meant to be written.
// A read-only mode counts for root too, although the kernel would let root write.
func Writable(path string) bool {
	info, err := os.Stat(path)
	if IsAbsent(err) && path != filepath.Dir(path) {
		return Writable(filepath.Dir(path))
	}
	return err == nil && info.Mode()&0o222 != 0 && unix.Access(path, unix.W_OK) == nil
}

// Exists reports whether anything has that name, even a dangling symlink.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsFolder reports whether path leads to a folder, following symlinks.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// List returns the paths in a folder, or as many as can be read.
func List(dir string) []string {
	entries, _ := os.ReadDir(dir)
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = filepath.Join(dir, entry.Name())
	}
	return paths
}

// EnsureFolder makes a private folder unless the name is taken. It makes no parent folders, so that
// a late writer cannot bring back what an uninstall has removed.
func EnsureFolder(dir string) error {
	if err := os.Mkdir(dir, 0o700); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
