package disk

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"os"
	"syscall"
)

// Kind is the type of file at a path.
type Kind int

// The kinds of thing at a path.
const (
	Absent Kind = iota
	File
	Folder
	Symlink
	Other
)

// State is what a path holds, without following a symlink.
type State struct {
	Kind      Kind
	Mode      fs.FileMode
	Owner     *Owner // nil in a state that is yet to be written means the user who runs the program
	Data      []byte // a file's bytes, or a symlink's target
	HardLinks int    // how many names a file has, which is 1 for most

	// A large file is not held in memory. One of these two is set in place of Data.
	Source string // the file to copy them from
	stamp  stamp
}

// stamp changes whenever a file's bytes do, unless someone sets its modification time back.
type stamp struct {
	inode          uint64
	size, modified int64
}

// Owner is a file's user and group.
type Owner struct{ UID, GID int }

// NewFile is the state of a file that does not exist yet.
func NewFile(data []byte, mode fs.FileMode) State { return State{Kind: File, Mode: mode, Data: data} }

// With returns the same file holding other bytes.
func (s State) With(data []byte) State {
	s.Data = data
	return s
}

// Exists reports whether anything is at the path.
func (s State) Exists() bool { return s.Kind != Absent }

// Same reports whether two states have the same kind, mode and content.
func (s State) Same(other State) bool {
	return s.Kind == other.Kind && s.Mode == other.Mode && s.Source == other.Source && s.stamp == other.stamp &&
		bytes.Equal(s.Data, other.Data)
}

// Stat returns the state of a path without its content.
func Stat(path string) (State, error) {
	state, err := stamped(path)
	state.stamp = stamp{}
	return state, err
}

// stamped is Stat with the stamp filled in.
func stamped(path string) (State, error) {
	info, err := os.Lstat(path)
	if IsAbsent(err) {
		return State{}, nil
	} else if err != nil {
		return State{}, err
	}
	state := State{Kind: Other, Mode: info.Mode() &^ fs.ModeType}
	switch info.Mode().Type() {
	case 0:
		state.Kind = File
	case fs.ModeDir:
		state.Kind = Folder
	case fs.ModeSymlink:
		state.Kind = Symlink
	}
	if sys, ok := info.Sys().(*syscall.Stat_t); ok {
		state.Owner, state.HardLinks = &Owner{int(sys.Uid), int(sys.Gid)}, int(sys.Nlink)
		state.stamp = stamp{sys.Ino, info.Size(), info.ModTime().UnixNano()}
	}
	return state, nil
}

// Load returns the state of a path with its content, which for a file is at most limit bytes.
func Load(path string, limit int64) (State, error) {
	state, err := Stat(path)
	switch state.Kind {
	case File:
		state.Data, err = ReadFile(path, limit)
	case Symlink:
		var target string
		target, err = os.Readlink(path)
		state.Data = []byte(target)
	}
	return state, err
}

// Holds reports whether path is in the given state now, and has gained no hard link.
func Holds(path string, want State) bool {
	if want.Source != "" {
		return SameBytes(path, want.Source)
	}
	got, err := query{path, int64(len(want.Data)), want.stamp != stamp{}}.ask()
	return err == nil && got.Same(want) && got.HardLinks <= max(want.HardLinks, 1)
}

// Digest returns the SHA-256 of data in hexadecimal.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
