package disk

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// SameFile reports whether two paths lead to one file or folder. Symlinks, bind mounts and a
// file system that ignores letter case can all give one file several paths.
func SameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// Unchanged reports whether two results of os.Stat describe the same file, with no write between
// them. It is false if either is nil.
func Unchanged(then, now fs.FileInfo) bool {
	return os.SameFile(then, now) && then.Size() == now.Size() && then.ModTime().Equal(now.ModTime())
}

// Identity returns a key that is the same for every path to one file or folder. The path's last
// elements need not exist yet.
func Identity(path string) string {
	if info, err := os.Stat(path); err == nil {
		stat := info.Sys().(*syscall.Stat_t)
		return fmt.Sprint(stat.Dev, ":", stat.Ino)
	}
	if parent := filepath.Dir(path); parent != path {
		return Identity(parent) + "/" + filepath.Base(path)
	}
	return path
}

// Within reports whether path is dir or lies under it, comparing the text only: it follows no symlink.
func Within(path, dir string) bool {
	rest, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rest)
}
