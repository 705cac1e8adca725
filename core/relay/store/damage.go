package store

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
)

// asideInfix stands between the store's name and a number, in the name of one that was set aside.
const asideInfix = ".damaged-"

// Verify reads the whole of a store that no relay has open. It writes nothing.
func Verify(folder host.Folder) error {
	_, err := Inspect(folder, func(s *Store) (any, error) { return nil, s.Verify() })
	return err
}

// Verify reads the whole store, since damage in the middle shows only when that part is read.
func (s *Store) Verify() error {
	return s.View(func(tx *bolt.Tx) error {
		defer ReleasePages(tx)
		read := pass{tx: tx}
		return tx.ForEach(func(name []byte, entries *bolt.Bucket) error {
			holdsJSON := slices.Contains([]bucket{messages, agents, received}, bucket(name))
			return entries.ForEach(func(key, value []byte) error {
				read.count(key, value)
				if holdsJSON && !json.Valid(value) {
					return fmt.Errorf("%w: an entry under %q cannot be read", ErrDamaged, name)
				}
				return nil
			})
		})
	})
}

// Resembles reports whether a file that cannot be opened begins as a store does, however short
// or wiped it is: with the number of its first page, which is 0.
func Resembles(path string) bool {
	file, _, err := disk.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, 8))
	return err == nil && len(bytes.Trim(start, "\x00")) == 0
}

// AsidePath returns a free name for a damaged store.
func AsidePath(folder host.Folder) string {
	for n := 1; ; n++ {
		path := fmt.Sprint(folder.Messages(), asideInfix, n)
		if _, err := os.Lstat(path); err != nil {
			return path
		}
	}
}

// SetAside lists the damaged stores that were moved to an AsidePath.
func SetAside(folder host.Folder) (paths []string) {
	for _, path := range disk.List(string(folder)) {
		number, isAside := strings.CutPrefix(path, folder.Messages()+asideInfix)
		if _, err := strconv.ParseUint(number, 10, 32); isAside && err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// lastSetAside returns the time of the last write to any store that was set aside.
func lastSetAside(folder host.Folder) (last time.Time) {
	for _, path := range SetAside(folder) {
		if info, err := os.Stat(path); err == nil && info.ModTime().After(last) {
			last = info.ModTime()
		}
	}
	return last
}
