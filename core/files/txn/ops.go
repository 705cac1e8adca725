package txn

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"agentrelay.invalid/relay/core/sys/disk"
)

// operation is one system call's worth of a change, named for Runner.Fault.
type operation struct {
	name string
	do   func() error
}

// run does the operations in order, and stops at the first failure.
func (r Runner) run(path string, operations ...operation) error {
	for _, op := range operations {
		if r.Fault != nil {
			if err := r.Fault(op.name, path); err != nil {
				return err
			}
		}
		if err := op.do(); err != nil {
			return err
		}
	}
	return nil
}

func (r Runner) perform(c Change) error {
	switch c.Op {
	case Write:
		return r.write(c)
	case Delete:
		return r.run(c.Path, expect(c.Path, c.Before), deleteIfUnchanged(c.Path, c.Before))
	case Move:
		return r.run(c.Path, expect(c.From, c.Before), expect(c.Path, disk.State{}), rename(c.From, c.Path))
	case DiscardFolder:
		return r.run(c.Path, operation{"remove", func() error { return os.RemoveAll(c.Path) }})
	case MakeFolder:
		return r.run(c.Path, operation{"mkdir", func() error { return changedIfExists(os.Mkdir(c.Path, c.After.Mode)) }})
	}
	return r.run(c.Path, remove(c.Path))
}

func (r Runner) write(c Change) error {
	// A new, empty, private file cannot be half written, so it needs no temporary file, which a kill could leave behind.
	direct := !c.Before.Exists() && c.After.Owner == nil && c.After.Same(disk.NewFile(nil, 0o600))
	temp := Temp(c.Path)
	if direct {
		temp = c.Path
	}
	var file *os.File
	err := r.run(c.Path, operation{"create", func() (err error) {
		file, err = os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, c.After.Mode&0o600)
		return changedIfExists(err)
	}})
	if err != nil {
		return err
	}
	err = errors.Join(r.run(c.Path,
		operation{"write", func() error { return c.After.Fill(file) }},
		operation{"chmod", func() error { return setAccess(file, c) }},
		operation{"sync", func() error { return disk.Sync(file) }},
	), file.Close())
	if err == nil && !direct {
		err = r.run(c.Path, expect(c.Path, c.Before), replaceIfUnchanged(temp, c.Path, c.Before))
	}
	if err != nil {
		_ = r.run(temp, remove(temp)) // if this fails, the next plan removes the file
	}
	return err
}

// setAccess gives a file its owner, the attributes of the file that it replaces, and its mode.
func setAccess(file *os.File, c Change) error {
	want := c.After
	if want.Owner != nil {
		err := file.Chown(want.Owner.UID, want.Owner.GID)
		// A file can be in a group that its owner is not, as after `sudo chown me`. Only root can
		// keep that, and it matters only if the mode treats the group differently.
		if groupIsLikeOthers := want.Mode>>3&0o7 == want.Mode&0o7; errors.Is(err, syscall.EPERM) && groupIsLikeOthers {
			err = file.Chown(want.Owner.UID, -1)
		}
		if err != nil {
			return err
		}
	}
	// The attributes are copied before the mode is set, because under an access control list the
	// mode's group bits are the list's mask.
	if c.Before.Kind == disk.File {
		if err := disk.CopyAttributes(c.Path, file); err != nil {
			return err
		}
	}
	return file.Chmod(want.Mode)
}

func (r Runner) syncFolder(dir string) error {
	return r.run(dir, operation{"sync", func() error {
		if err := disk.SyncFolder(dir); !disk.IsAbsent(err) {
			return err
		}
		return nil // someone has removed the whole folder, so there is nothing to sync
	}})
}

// expect fails with ErrChanged unless path is in the given state.
func expect(path string, state disk.State) operation {
	return operation{"compare", func() error {
		if !disk.Holds(path, state) {
			return ErrChanged
		}
		return nil
	}}
}

func rename(from, to string) operation {
	return operation{"rename", func() error { return os.Rename(from, to) }}
}

// remove takes away one name. A folder that is no longer empty stays: its contents are not ours.
func remove(path string) operation {
	return operation{"remove", func() error {
		if err := os.Remove(path); !disk.IsAbsent(err) && !errors.Is(err, syscall.ENOTEMPTY) {
			return err
		}
		return nil
	}}
}

func changedIfExists(err error) error {
	if errors.Is(err, fs.ErrExist) {
		return ErrChanged
	}
	return err
}
