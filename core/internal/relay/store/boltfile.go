package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
	"golang.org/x/sys/unix"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/txn"
)

// lockWait outlasts a reader that is checking the store, and a relay that is leaving.
const lockWait = 3 * time.Second

// boltFile is a bbolt database with the file under it.
type boltFile struct {
	*bolt.DB
	file *os.File
}

// isUnused reports whether path holds nothing that a new store could lose.
func isUnused(path string) bool {
	info, err := os.Lstat(path)
	return disk.IsAbsent(err) || err == nil && info.Mode().IsRegular() && info.Size() == 0
}

// openStore opens a file that is whole and in our format. It never creates one.
func openStore(path string, readOnly bool) (*boltFile, error) {
	opened, err := openBolt(path, bolt.Options{ReadOnly: readOnly, PreLoadFreelist: true})
	if err != nil {
		return nil, explain(path, err)
	}
	if err := surviving(func() error { return opened.View(opened.checkWhole) }); err != nil {
		_ = opened.Close()
		return nil, explain(path, err)
	}
	return opened, nil
}

func (f *boltFile) checkWhole(tx *bolt.Tx) error {
	info, err := f.file.Stat()
	if err != nil {
		return err
	}
	if info.Size() < tx.Size() {
		return fmt.Errorf("%w: it has %d of its %d bytes", errDamaged, info.Size(), tx.Size())
	}
	return checkFormat(tx)
}

func openBolt(path string, options bolt.Options) (*boltFile, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, disk.ErrNotRegular
	}
	opened := &boltFile{}
	options.Timeout = lockWait
	options.NoSync = options.NoSync || !disk.Syncs()
	options.NoGrowSync = options.NoSync
	options.OpenFile = func(path string, flag int, mode fs.FileMode) (file *os.File, err error) {
		opened.file, err = os.OpenFile(path, flag&^os.O_CREATE, mode)
		return opened.file, err
	}
	err := surviving(func() (err error) {
		opened.DB, err = bolt.Open(path, 0, &options)
		return err
	})
	if errors.Is(err, errDamaged) {
		// The panic left the file mapped, and a mapping keeps the lock after the file is closed.
		_ = unix.Flock(int(opened.file.Fd()), unix.LOCK_UN)
		_ = opened.file.Close()
	}
	_, isSystemError := errors.AsType[syscall.Errno](err)
	if err != nil && !isSystemError && !errors.Is(err, bolterrors.ErrTimeout) && !errors.Is(err, errDamaged) {
		err = fmt.Errorf("%w: %w", errDamaged, err)
	}
	return opened, err
}

// surviving turns into an error the panic or memory fault with which bbolt meets a damaged page.
func surviving(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = fmt.Errorf("%w: a part of it is missing", errDamaged)
		default:
			err = fmt.Errorf("%w: %.200v", errDamaged, cause)
		}
	}()
	return use()
}

// create makes an empty store, which appears whole or not at all.
func create(path string) error {
	draft, err := newDraft(path, func(db *bolt.DB) error { return db.Update(prepare) })
	if err != nil {
		return err
	}
	if err := errors.Join(draft.Close(), os.Rename(draft.file.Name(), path)); err != nil {
		return err
	}
	return disk.SyncFolder(filepath.Dir(path))
}

// newDraft returns a filled and durable database beside path, ready to be renamed over it.
// Only the holder of the relay's lock makes one, so its name can be fixed.
func newDraft(path string, fill func(*bolt.DB) error) (draft *boltFile, err error) {
	temp := txn.Temp(path)
	_ = os.Remove(temp) // left by a crash; if it stays, creating it says why
	defer func() {
		if err != nil {
			_ = os.Remove(temp)
		}
	}()
	empty, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	if err := empty.Close(); err != nil {
		return nil, err
	}
	// One sync at the end does for every commit, as nothing reads the draft before it.
	draft, err = openBolt(temp, bolt.Options{NoSync: true})
	if err != nil {
		return nil, err
	}
	if err := errors.Join(surviving(func() error { return fill(draft.DB) }), disk.Sync(draft.file)); err != nil {
		_ = draft.Close()
		return nil, err
	}
	draft.NoSync = !disk.Syncs()
	draft.NoGrowSync = !disk.Syncs()
	return draft, nil
}
