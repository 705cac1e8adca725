// Package testkit holds what tests in several packages share. The product never imports it.
package testkit

import (
	"fmt"
	"hash/maphash"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/go-cmp/cmp"

	"agentrelay.invalid/relay/core/sys/disk"
)

// T is what this package needs of a test. Both *testing.T and *rapid.T have it.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Tree describes everything under a folder by relative path: type, mode, and bytes or symlink target.
type Tree map[string]string

// Snapshot describes dir as it is now.
func Snapshot(t T, dir string) Tree {
	t.Helper()
	tree := Tree{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name, _ := filepath.Rel(dir, path)
		tree[name], err = describe(path, entry)
		return err
	})
	Must(t, err)
	return tree
}

// Key is the same for two trees from which every run goes alike. A plan deletes our temporary files
// without reading them, so only their names count.
func (tree Tree) Key() string {
	outline := maps.Clone(tree)
	for name := range outline {
		if strings.HasSuffix(name, ".relay-tmp") {
			outline[name] = ""
		}
	}
	return fmt.Sprint(outline)
}

// Check fails the test unless dir is still as the tree describes it.
func (tree Tree) Check(t T, dir string) {
	t.Helper()
	tree.Equal(t, Snapshot(t, dir))
}

// Equal fails the test unless the two trees are the same.
func (tree Tree) Equal(t T, got Tree) {
	t.Helper()
	if !maps.Equal(tree, got) {
		t.Fatalf("the folder differs (-want +got):\n%s", cmp.Diff(tree, got))
	}
}

var hashSeed = maphash.MakeSeed()

func describe(path string, entry fs.DirEntry) (string, error) {
	info, err := entry.Info()
	if err != nil {
		return "", err
	}
	var content string
	switch {
	case info.Mode().IsRegular():
		var data []byte
		data, err = disk.ReadFile(path, math.MaxInt64)
		if content = string(data); len(data) > 4096 {
			content = fmt.Sprintf("%d bytes, hash %x", len(data), maphash.Bytes(hashSeed, data))
		}
	case info.Mode()&fs.ModeSymlink != 0:
		content, err = os.Readlink(path)
	}
	return info.Mode().String() + " " + content, err
}
