package txn

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"agentrelay.invalid/relay/core/sys/disk"
)

// The coding tools honour no lock, so one may write a file after relay's last look at it. These
// operations therefore look again at what they have displaced, and put it back if it has changed.

// install puts a draft in the place of a path that holds before.
func install(draft, path string, before disk.State) operation {
	return operation{"rename", func() error {
		if !before.Exists() {
			return orPlainRename(renameIfFree(draft, path), draft, path)
		}
		if err := exchange(draft, path); err != nil {
			return orPlainRename(err, draft, path)
		}
		if !disk.Holds(draft, before) {
			return errors.Join(exchange(draft, path), ErrChanged)
		}
		_ = os.Remove(draft) // what stays, the next plan sweeps
		return nil
	}}
}

// withdraw deletes a path that holds before.
func withdraw(path string, before disk.State) operation {
	return operation{"remove", func() error {
		if os.Rename(path, Temp(path)) != nil { // a full disk may have no room for another name
			return remove(path).do()
		}
		if !disk.Holds(Temp(path), before) {
			return errors.Join(os.Rename(Temp(path), path), ErrChanged)
		}
		_ = os.Remove(Temp(path)) // what stays, the next plan sweeps
		return nil
	}}
}

// orPlainRename follows up a rename with flags, which some kernels and file systems lack. If the
// cause of its failure was another, the plain one meets it too.
func orPlainRename(err error, from, to string) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, unix.EEXIST), errors.Is(err, unix.ENOENT):
		return ErrChanged
	}
	return os.Rename(from, to)
}
