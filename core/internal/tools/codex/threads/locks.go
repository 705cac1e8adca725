package threads

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/relay/peer"
)

// recheckFree is how long a lock file that nobody holds is left alone. A kill leaves one
// behind, and asking the system for a holder takes 10 ms or more.
const recheckFree = time.Second

// lock is the file that a thread's process holds a flock on, with or without the daemon.
type lock struct {
	thread  string
	file    fs.FileInfo
	holder  peer.Process // zero if nobody holds it
	checked time.Time
}

// readLocks returns a folder's locks in the order of their threads' ids, which is that of their
// age. It keeps what is still true of the known ones. It never takes a lock, not even to test it,
// as Codex would then fail to open that thread.
func readLocks(folder string, known []lock) []lock {
	var locks []lock
	holderOf := holderFinder()
	for _, path := range disk.List(filepath.Join(folder, "thread-writer-locks")) {
		id, isLock := strings.CutSuffix(filepath.Base(path), ".lock")
		file, err := os.Lstat(path)
		if !isLock || strings.HasPrefix(id, ".") || err != nil || !file.Mode().IsRegular() {
			continue
		}
		current := lock{thread: id, file: file, checked: time.Now()}
		if at := slices.IndexFunc(known, current.isStill); at >= 0 {
			current = known[at]
		} else if holder, running := peer.Find(holderOf(path, file)); running {
			current.holder = holder
		}
		locks = append(locks, current)
	}
	return locks
}

// isStill reports whether what was learned earlier holds for this file. Codex removes a lock
// file when it lets go of it.
func (l lock) isStill(earlier lock) bool {
	if !os.SameFile(l.file, earlier.file) || l.thread != earlier.thread || !l.file.ModTime().Equal(earlier.file.ModTime()) {
		return false
	}
	if earlier.isHeld() {
		return earlier.holder.Alive()
	}
	return time.Since(earlier.checked) < recheckFree
}

func (l lock) isHeld() bool { return l.holder != peer.Process{} }
