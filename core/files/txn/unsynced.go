package txn

import (
	"errors"
	"os"
)

// WriteUnsynced replaces a private file in one step, by way of a temporary file. It is for a note that
// is of no use after a crash, which may leave the file empty.
//
// The files are swapped because ext4 writes a file to the disk when it is renamed over another. That
// takes about 1 ms, which is much of the time of a hook.
func WriteUnsynced(path, temp string, data []byte) error {
	err := os.WriteFile(temp, data, 0o600)
	if err == nil && (!isRegular(path) || exchange(temp, path) != nil) {
		err = os.Rename(temp, path)
	}
	return errors.Join(err, remove(temp).do())
}

func isRegular(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}
