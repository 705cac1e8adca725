package disk

import (
	"errors"
	"os"
)

// unsynced turns syncs off when it is not empty. Only tests set it: by SkipSyncs, or with the
// linker's -X in the binaries that they build. A sync takes up to 20 ms on macOS.
var unsynced string

// SkipSyncs is for tests, which call it before anything is written.
func SkipSyncs() { unsynced = "tests" }

// Syncs reports whether writes are made durable, which in the product they always are.
func Syncs() bool { return unsynced == "" }

// Sync makes a file's content durable.
func Sync(file *os.File) error {
	if !Syncs() {
		return nil
	}
	return file.Sync()
}

// SyncFolder makes the names in a folder durable.
func SyncFolder(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(Sync(folder), folder.Close())
}
