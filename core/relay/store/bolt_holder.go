package store

import (
	"errors"

	"golang.org/x/sys/unix"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
)

// ShowPID lets Holder name this process, so that a relay whose lock file has been deleted can still
// be found. bbolt's own lock names nobody, so this adds a POSIX one. Where the two kinds exclude
// each other, as on macOS, the relay stays nameless and is waited for instead.
func (d *database) ShowPID() {
	d.writing.Lock()
	defer d.writing.Unlock()
	d.showsPID = true
	d.current.showPID()
}

func (f boltFile) showPID() {
	_ = unix.FcntlFlock(f.file.Fd(), unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK})
}

// Holder reports whether a process has the folder's store open for writing, and its pid if it has
// called ShowPID. The holder itself must not ask: closing the file would release that lock.
func Holder(folder host.Folder) (pid int, held bool) {
	file, _, err := disk.Open(folder.Messages())
	if err != nil {
		return 0, false
	}
	defer file.Close()
	if err := unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB); !errors.Is(err, unix.EWOULDBLOCK) {
		_ = unix.Flock(int(file.Fd()), unix.LOCK_UN) // at once, even if a fork has copied the descriptor
		return 0, false
	}
	lock := unix.Flock_t{Type: unix.F_WRLCK}
	if unix.FcntlFlock(file.Fd(), unix.F_GETLK, &lock) != nil || lock.Type == unix.F_UNLCK {
		return 0, true
	}
	return max(int(lock.Pid), 0), true
}
