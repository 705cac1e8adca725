package txn_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/testkit"
)

// undoableChanges fills a new folder, and returns one change of each kind that can be undone.
func undoableChanges(t *testing.T) (dir string, changes []txn.Change) {
	dir = t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	existing := func(name string) disk.State {
		testkit.Write(t, at(name), "old "+name)
		state, err := disk.Load(at(name), 100)
		testkit.Must(t, err)
		return state
	}
	edited := existing("edited")
	return dir, []txn.Change{
		{Op: txn.MakeFolder, Path: at("folder"), After: disk.State{Kind: disk.Folder, Mode: 0o700}},
		{Op: txn.Write, Path: at("folder/created"), After: disk.NewFile([]byte("new"), 0o600)},
		{Op: txn.Write, Path: at("edited"), Before: edited, After: edited.With([]byte("new"))},
		{Op: txn.Move, From: at("moved"), Path: at("aside"), Before: existing("moved")},
		{Op: txn.Delete, Path: at("deleted"), Before: existing("deleted")},
	}
}

func TestAFailureAtAnyOperationIsRolledBack(t *testing.T) {
	for failAt := 1; ; failAt++ {
		dir, changes := undoableChanges(t)
		found, count := testkit.Snapshot(t, dir), 0
		failure := txn.Runner{Fault: func(string, string) error {
			if count++; count == failAt {
				return syscall.ENOSPC
			}
			return nil
		}}.Apply(t.Context(), changes)
		if count < failAt {
			if failure != nil || testkit.Read(t, changes[2].Path) != "new" {
				t.Fatalf("with no fault: %v", failure)
			}
			return
		}
		if failure == nil || !errors.Is(failure, syscall.ENOSPC) || failure.RollBack != nil {
			t.Fatalf("operation %d: got %+v", failAt, failure)
		}
		found.Check(t, dir)
	}
}

// A planner puts its record first, so the record must be the last thing to be undone.
func TestARollBackGoesBackwardsAndStopsAtItsFirstFailure(t *testing.T) {
	_, changes := undoableChanges(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var undone []string
	failure := txn.Runner{
		Done: func(index int) {
			if index == 3 {
				cancel()
			}
		},
		Fault: func(op, path string) error {
			if ctx.Err() == nil || op != "compare" {
				return nil
			}
			undone = slices.Compact(append(undone, filepath.Base(path)))
			if path == changes[2].Path {
				return syscall.EIO
			}
			return nil
		},
	}.Apply(ctx, changes)
	if failure == nil || failure.Index != 4 || !errors.Is(failure, context.Canceled) || !errors.Is(failure.RollBack, syscall.EIO) {
		t.Fatalf("got %+v", failure)
	}
	if !slices.Equal(undone, []string{"moved", "edited"}) || !disk.Exists(changes[1].Path) {
		t.Errorf("the roll-back went through %v", undone)
	}
}

func TestFinishUndoesNothing(t *testing.T) {
	_, changes := undoableChanges(t)
	testkit.Write(t, changes[2].Path, "someone else's edit")
	failure := txn.Runner{}.Finish(changes)
	if failure == nil || failure.Index != 2 || !errors.Is(failure, txn.ErrChanged) {
		t.Fatalf("got %+v", failure)
	}
	if !disk.Exists(changes[1].Path) || disk.Exists(changes[3].Path) || testkit.Read(t, changes[2].Path) != "someone else's edit" {
		t.Errorf("the folder does not hold just the first two changes")
	}
}

func TestASecondLockWaitsForTheFirst(t *testing.T) {
	home := t.TempDir()
	unlock, err := txn.Lock(t.Context(), home)
	testkit.Must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
	defer cancel()
	if _, err := txn.Lock(ctx, home); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("while the folder is locked: %v", err)
	}
	unlock()
	unlock, err = txn.Lock(t.Context(), home)
	testkit.Must(t, err)
	unlock()
}

func TestOnlyFoldersThatAreRemovedSideBySideShareASync(t *testing.T) {
	dir := t.TempDir()
	var changes []txn.Change
	for _, name := range []string{"a/inner", "a", "b"} {
		testkit.Must(t, os.MkdirAll(filepath.Join(dir, name), 0o700))
		changes = append(changes, txn.Change{Op: txn.RemoveFolder, Path: filepath.Join(dir, name)})
	}
	var operations []string
	failure := txn.Runner{Fault: func(op, _ string) error {
		operations = append(operations, op)
		return nil
	}}.Finish(changes)
	if want := []string{"remove", "sync", "remove", "remove", "sync"}; failure != nil || !slices.Equal(operations, want) {
		t.Errorf("got %v, %v; want %v", operations, failure, want)
	}
}
