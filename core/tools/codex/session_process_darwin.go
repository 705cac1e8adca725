package codex

import (
	"os"

	"golang.org/x/sys/unix"
)

const systemLsof lsof = "/usr/sbin/lsof"

// holders returns the pid that holds a flock on each file that has one, by path. The kernel says
// whether there is a holder, but not who: that is whoever has the file open.
func holders(locks []lock) map[string]int {
	var held []string
	for _, l := range locks {
		if isLocked(l.path) {
			held = append(held, l.path)
		}
	}
	return systemLsof.openers(held)
}

func isLocked(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	conflict := unix.Flock_t{Type: unix.F_WRLCK}
	return unix.FcntlFlock(file.Fd(), unix.F_GETLK, &conflict) == nil && conflict.Type != unix.F_UNLCK
}

// listeners returns the pid that listens on each TCP port.
func listeners(int) map[int]int { return systemLsof.listeners() }

// workingFolder returns "" if it cannot be read.
func workingFolder(pid int) string { return systemLsof.workingFolder(pid) }
