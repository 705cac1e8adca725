package store

import (
	"errors"
	"os"
	"path/filepath"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/sys/disk"
)

const (
	// minWaste is the least free space that is worth a copy of the store.
	minWaste = 1 << 20
	// compactBatch bounds the memory that the copy takes, in bytes.
	compactBatch = 4 << 20
)

// compact replaces the file with a smaller copy once over half of it is free, since bbolt reuses
// space and never gives it back.
func (d *database) compact() error { return d.replaceWithCopy(boltFile.isWasteful) }

// rewrite replaces the file with a copy, since a deleted entry's bytes stay in the pages that bbolt has freed.
func (d *database) rewrite() error {
	return d.replaceWithCopy(func(boltFile) (bool, error) { return true, nil })
}

// replaceWithCopy copies every entry into a new file, if that is due. Reads go on meanwhile, and writes wait.
func (d *database) replaceWithCopy(isDue func(boltFile) (bool, error)) error {
	d.writing.Lock()
	defer d.writing.Unlock()
	if err := d.check(); err != nil {
		return err
	}
	old := d.current
	if due, err := isDue(old); !due {
		return err
	}
	path, err := filepath.EvalSymlinks(d.path)
	if err != nil {
		return err
	}
	smaller, err := replaceFile(path, func(into boltFile) error {
		if err := d.transact(func() error { return bolt.Compact(into.DB, old.DB, compactBatch) }); err != nil {
			return err
		}
		if err := disk.Sync(into.file); err != nil { // now, so that the check comes just before the rename
			return err
		}
		return d.check()
	})
	if err != nil {
		return err
	}
	d.swapping.Lock()
	d.current = smaller
	d.swapping.Unlock()
	d.noteWrite()
	if err = disk.SyncFolder(filepath.Dir(path)); err != nil {
		d.lose(Explain(d.path, errReplaced)) // a power cut could bring the old file back, without what is stored from now on
	}
	return errors.Join(err, old.Close())
}

func (f boltFile) isWasteful() (wasteful bool, err error) {
	stats := f.Stats()
	err = f.View(func(tx *bolt.Tx) error {
		free := int64(stats.FreePageN+stats.PendingPageN) * int64(f.Info().PageSize)
		wasteful = free > max(minWaste, tx.Size()/2)
		return nil
	})
	return wasteful, err
}

// createDatabase makes a file, which appears whole or not at all.
func createDatabase(path string, fill func(*bolt.Tx) error) error {
	created, err := replaceFile(path, func(empty boltFile) error { return empty.Update(fill) })
	if err == nil {
		err = errors.Join(created.Close(), disk.SyncFolder(filepath.Dir(path)))
	}
	if err != nil {
		return Explain(path, err)
	}
	return nil
}

// replaceFile fills a new database beside path, syncs it and renames it over path. The caller syncs
// the folder. Only the holder of the relay's lock does this, so the temporary name can be fixed.
func replaceFile(path string, fill func(boltFile) error) (boltFile, error) {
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
	// One sync at the end is enough, because nothing reads the file until it has been renamed.
	fresh.NoSync, fresh.NoGrowSync = true, true
	err = restoreErrno(fill(fresh))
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
