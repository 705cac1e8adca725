package codex

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/proc"
)

// freeLockRecheckInterval is how long to wait before looking again at a lock file that nobody holds.
// A kill leaves one behind, and asking the system for a holder takes 10 ms or more.
const freeLockRecheckInterval = time.Second

// lock is a file that a process of Codex holds a flock on: one for each thread that it runs,
// with or without the daemon, and one for as long as it runs at all.
type lock struct {
	path    string
	thread  string // "" in a process's own lock
	file    fs.FileInfo
	holder  proc.Process // zero if nobody holds it
	checked time.Time
}

// readLocks returns a folder's locks, those of threads in the order of their ids, which is that of
// their age. It looks up a holder only for a lock that is not in known, or has changed.
// It never takes a lock, not even to test it, as Codex would then fail to open that thread.
func readLocks(folder string, known []lock) []lock {
	var locks, unknown []lock
	for _, current := range lockFiles(folder) {
		if at := slices.IndexFunc(known, current.isStill); at >= 0 {
			locks = append(locks, known[at])
		} else {
			unknown = append(unknown, current)
		}
	}
	if len(unknown) == 0 {
		return locks
	}
	pids := holders(unknown)
	for _, current := range unknown {
		if holder, running := proc.Find(pids[current.path]); running {
			current.holder = holder
		}
		locks = append(locks, current)
	}
	slices.SortFunc(locks, func(a, b lock) int { return strings.Compare(a.path, b.path) })
	return locks
}

func lockFiles(folder string) (locks []lock) {
	add := func(path, thread string) {
		if file, err := os.Lstat(path); err == nil && file.Mode().IsRegular() {
			locks = append(locks, lock{path: path, thread: thread, file: file, checked: time.Now()})
		}
	}
	for _, path := range disk.List(filepath.Join(folder, "thread-writer-locks")) {
		if id, isLock := strings.CutSuffix(filepath.Base(path), ".lock"); isLock && !strings.HasPrefix(id, ".") {
			add(path, id)
		}
	}
	if len(locks) == 0 { // no process matters until one runs a thread
		return nil
	}
	for _, platform := range disk.List(filepath.Join(folder, "tmp")) {
		for _, helpers := range disk.List(platform) {
			add(filepath.Join(helpers, ".lock"), "")
		}
	}
	return locks
}

// isStill reports whether an earlier lookup of the holder is still valid for this file. Codex
// removes a lock file when it releases the lock.
func (l lock) isStill(earlier lock) bool {
	if !os.SameFile(l.file, earlier.file) || l.path != earlier.path || !l.taken().Equal(earlier.taken()) {
		return false
	}
	if earlier.isHeld() {
		return earlier.holder.Alive()
	}
	// A process takes its own lock as it starts, or never.
	isAbandoned := l.thread == "" && earlier.checked.Sub(l.taken()) > startTimeout
	return isAbandoned || time.Since(earlier.checked) < freeLockRecheckInterval
}

func (l lock) isHeld() bool { return l.holder != proc.Process{} }

func (l lock) taken() time.Time { return l.file.ModTime() }
