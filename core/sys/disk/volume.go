package disk

import (
	"path/filepath"

	"golang.org/x/sys/unix"
)

// roomForAnEdit is the free space that the largest settings file and the record need.
const roomForAnEdit = 4 << 20

// CanRunFrom reports whether the file system that holds a path, or will hold it, runs programs.
func CanRunFrom(path string) bool {
	volume, known := volumeOf(path)
	return !known || volume.Flags&noExecFlag == 0
}

// IsFull reports whether the file system that holds a path has next to no room left.
func IsFull(path string) bool { return LacksRoom(path, roomForAnEdit) }

// LacksRoom reports whether the file system that holds a path cannot take a new file of some size.
func LacksRoom(path string, size uint64) bool {
	volume, known := volumeOf(path)
	outOfInodes := volume.Files > 0 && volume.Ffree == 0
	counts := known && volume.Blocks > 0 // some file systems count nothing
	return counts && (volume.Bavail*uint64(volume.Bsize) < size || outOfInodes)
}

func volumeOf(path string) (volume unix.Statfs_t, known bool) {
	err := unix.Statfs(path, &volume)
	if IsAbsent(err) && path != filepath.Dir(path) {
		return volumeOf(filepath.Dir(path))
	}
	return volume, err == nil
}
