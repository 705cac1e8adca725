package disk

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteback has the kernel begin to write a file's new bytes to the disk, and does not wait.
// It makes nothing durable. A write that fails is reported by Sync.
func startWriteback(file *os.File) {
	if Syncs() {
		_ = unix.SyncFileRange(int(file.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE)
	}
}
