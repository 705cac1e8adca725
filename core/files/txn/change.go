// Package txn applies a list of file changes so that, wherever it stops, the disk holds the
// result of some first part of that list.
//
// Each change is atomic and durable before the next starts, and a roll-back walks the same list
// backwards. A planner that puts its record first can therefore recover from any stop by
// planning again: there is no separate journal to replay.
//
// The coding tools honour no lock, so a tool may write a file just after relay has compared it.
// A write or a deletion therefore compares the displaced file once more, and puts it back if it has
// changed: see swap.go. Start with [Change] and [Runner.Apply].
package txn

import (
	"path/filepath"

	"agentrelay.invalid/relay/core/sys/disk"
)

// Op is a kind of change.
type Op int

const (
	// Write creates or replaces a file.
	Write Op = iota
	// Delete removes a file that still holds Before.
	Delete
	// Move renames From, which still holds Before, to a free Path.
	Move
	// MakeFolder creates one folder.
	MakeFolder
	// RemoveFolder removes a folder if it is empty. It is never undone.
	RemoveFolder
	// Discard removes a scratch file of ours, whatever it holds. It is never undone.
	Discard
	// DiscardFolder removes a folder of ours with all that it holds. It is never undone.
	DiscardFolder
)

// Change takes one path from Before to After.
type Change struct {
	Op            Op
	Path          string
	From          string // the old name, in a Move
	Before, After disk.State
}

// Temp returns the temporary file in which a file's next content is prepared. The name is fixed so that a later run can
// find what a killed one left, which is why renameio and its random names do not serve here.
func Temp(path string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".relay-tmp")
}

// reversed returns the change that undoes c.
func (c Change) reversed() Change {
	back := Change{Op: c.Op, Path: c.Path, Before: c.After, After: c.Before}
	switch {
	case c.Op == Move:
		back = Change{Op: Move, Path: c.From, From: c.Path, Before: c.Before}
	case c.Op == MakeFolder:
		back.Op = RemoveFolder
	case c.Op == Delete:
		back.Op = Write
	case c.Op == Write && !c.Before.Exists():
		back.Op = Delete
	}
	return back
}
