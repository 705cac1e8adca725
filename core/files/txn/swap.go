package txn

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"agentrelay.invalid/relay/core/sys/disk"
)

// replaceIfUnchanged moves temp to path. It swaps the two files atomically, and swaps them back
// if the displaced file no longer equals before.
func replaceIfUnchanged(temp, path string, before disk.State) operation {
	return operation{"rename", func() error {
		if !before.Exists() {
			return orPlainRename(renameIfFree(temp, path), temp, path)
		}
		if err := exchange(temp, path); err != nil {
			return orPlainRename(err, temp, path)
		}
		if !disk.Holds(temp, before) {
			return errors.Join(exchange(temp, path), ErrChanged)
		}
		_ = os.Remove(temp) // if this fails, the next plan removes the file
		return nil
	}}
}

// deleteIfUnchanged renames a file and then deletes it, or renames it back if it no longer equals before.
func deleteIfUnchanged(path string, before disk.State) operation {
	return operation{"remove", func() error {
		if os.Rename(path, Temp(path)) != nil { // a full disk may have no room for another name
			return remove(path).do()
		}
		if !disk.Holds(Temp(path), before) {
			return errors.Join(os.Rename(Temp(path), path), ErrChanged)
		}
		_ = os.Remove(Temp(path)) // if this fails, the next plan removes the file
		return nil
	}}
}

// orPlainRename takes the result of a rename with flags, and falls back to a plain rename, because
// some kernels and file systems lack the flags. A failure with any other cause happens again there.
func orPlainRename(err error, from, to string) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, unix.EEXIST), errors.Is(err, unix.ENOENT):
		return ErrChanged
	}
	return os.Rename(from, to)
}
