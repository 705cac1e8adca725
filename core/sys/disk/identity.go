package disk

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// SameFile reports whether two paths lead to one file or folder. Links, bind mounts and a file
// system that ignores letter case all give one thing several spellings.
func SameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// Unchanged reports whether two looks found one file, with no write between them. A look that
// found nothing is nil, and matches no other.
func Unchanged(then, now fs.FileInfo) bool {
	return os.SameFile(then, now) && then.Size() == now.Size() && then.ModTime().Equal(now.ModTime())
}

// Identity is the same for every spelling of a path, whose end need not exist yet.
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

// Within reports whether path is dir or lies under it, as they are spelled.
func Within(path, dir string) bool {
	rest, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rest)
}
