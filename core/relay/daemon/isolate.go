package daemon

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"agentrelay.invalid/relay/core/sys/proc"
)

// Isolate drops what this process inherited and must not keep as the relay: its starter's umask,
// and descriptors such as the lock of `flock job.lock relay agents`.
func Isolate() {
	unix.Umask(0o077)
	descriptors, err := os.Open(proc.OwnDescriptors)
	if err != nil {
		return
	}
	defer descriptors.Close()
	names, _ := descriptors.Readdirnames(0) // not ReadDir, which on macOS can fail at a descriptor that has closed
	for _, name := range names {
		fd, err := strconv.Atoi(name)
		if err != nil || fd <= unix.Stderr {
			continue
		}
		// Go opens everything as close-on-exec, and nothing with that flag can have been inherited.
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(fd)
		}
	}
}
