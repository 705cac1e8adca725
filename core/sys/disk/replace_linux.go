package disk

import (
	"errors"

	"golang.org/x/sys/unix"
)

const noExecFlag = unix.ST_NOEXEC

// Replaceable returns an error if renaming a new file over this one would fail, or lose something.
func Replaceable(path string) error {
	var stat unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, 0, 0, &stat) == nil && stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0 {
		return errors.New("the file is mounted by itself (a bind mount), so it cannot be replaced safely")
	}
	return nil
}
