package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
	"golang.org/x/sys/unix"

	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/sys/disk"
)

// lockWait outlasts a reader that is checking the store, and a relay that is leaving.
const lockWait = 3 * time.Second

// boltFile is a bbolt database with the file under it.
type boltFile struct {
	*bolt.DB
	file *os.File
}

// openDatabase opens a file that is there and is not cut short.
func openDatabase(path string, readOnly bool) (*database, error) {
	file, err := openBolt(path, readOnly)
	if err != nil {
		return nil, Explain(path, err)
	}
	d := &database{path: path, current: file, waiting: make(chan *write, maxBatch)}
	d.lost, d.lose = context.WithCancelCause(context.Background())
	d.stuck, d.getStuck = context.WithCancel(context.Background())
	d.noteWrite()
	err = d.View(func(tx *bolt.Tx) error {
		if size := d.written.Size(); size < tx.Size() {
			return fmt.Errorf("%w: it has %d of its %d bytes", ErrDamaged, size, tx.Size())
		}
		return nil
	})
	if err != nil {
		_ = d.Close()
		return nil, Explain(path, err)
	}
	return d, nil
}

// createDatabase makes a file, which appears whole or not at all.
func createDatabase(path string, fill func(*bolt.Tx) error) error {
	created, err := replace(path, func(empty boltFile) error { return empty.Update(fill) })
	if err == nil {
		err = errors.Join(created.Close(), disk.SyncFolder(filepath.Dir(path)))
	}
	if err != nil {
		return Explain(path, err)
	}
	return nil
}

// openBolt opens an existing file. Whatever fails, unless the system says why, is damage.
func openBolt(path string, readOnly bool) (opened boltFile, err error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return opened, disk.ErrNotRegular
	}
	options := bolt.Options{ReadOnly: readOnly, PreLoadFreelist: true, Timeout: lockWait, NoSync: !disk.Syncs(), NoGrowSync: !disk.Syncs()}
	options.OpenFile = func(path string, flag int, mode fs.FileMode) (file *os.File, err error) {
		opened.file, err = os.OpenFile(path, flag&^os.O_CREATE, mode)
		return opened.file, err
	}
	err = catchPanic(func() (err error) {
		opened.DB, err = bolt.Open(path, 0, &options)
		return err
	})
	_, isSystemError := errors.AsType[syscall.Errno](err)
	switch {
	case errors.Is(err, ErrDamaged):
		// The panic left the file mapped, and a mapping keeps the lock after the file is closed.
		_ = unix.Flock(int(opened.file.Fd()), unix.LOCK_UN)
		_ = opened.file.Close()
	case err != nil && !isSystemError && !errors.Is(err, errCannotGrow) && !errors.Is(err, bolterrors.ErrTimeout):
		err = fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return opened, err
}

// replace fills a new database beside path, syncs it and renames it over path. The caller syncs
// the folder. Only the holder of the relay's lock does this, so the temporary name can be fixed.
func replace(path string, fill func(boltFile) error) (boltFile, error) {
	temp := txn.Temp(path)
	_ = os.Remove(temp)   // left by a crash; if it stays, creating it says why
	defer os.Remove(temp) // it is gone once it has been renamed
	empty, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return boltFile{}, err
	}
	_ = empty.Close() // nothing was written
	fresh, err := openBolt(temp, false)
	if err != nil {
		return boltFile{}, err
	}
	// One sync at the end does for every commit, as nothing reads the file before it.
	fresh.NoSync, fresh.NoGrowSync = true, true
	err = catchPanic(func() error { return fill(fresh) })
	fresh.NoSync, fresh.NoGrowSync = !disk.Syncs(), !disk.Syncs()
	if err == nil {
		err = disk.Sync(fresh.file)
	}
	if err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		_ = fresh.Close()
	}
	return fresh, err
}
