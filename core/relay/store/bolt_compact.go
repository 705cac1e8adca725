package store

import (
	"errors"
	"path/filepath"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/sys/disk"
)

const (
	// minWaste is the least free space that is worth a copy of the store.
	minWaste = 1 << 20
	// compactBatch bounds the memory that the copy takes, in bytes.
	compactBatch = 4 << 20
)

// Compact replaces the file with a smaller copy once over half of it is free, since bbolt reuses
// space and never gives it back. Reads go on meanwhile, and writes wait.
func (d *database) Compact() error {
	d.writing.Lock()
	defer d.writing.Unlock()
	if err := d.checkLocked(); err != nil {
		return err
	}
	old := d.current
	if wasteful, err := old.isWasteful(); !wasteful {
		return err
	}
	path, err := filepath.EvalSymlinks(d.path)
	if err != nil {
		return err
	}
	smaller, err := replace(path, func(into boltFile) error {
		if d.showsPID {
			into.showPID()
		}
		if err := bolt.Compact(into.DB, old.DB, compactBatch); err != nil {
			return err
		}
		if err := disk.Sync(into.file); err != nil { // now, so that the check comes just before the rename
			return err
		}
		return d.checkLocked()
	})
	if err != nil {
		return d.explain(err)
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
