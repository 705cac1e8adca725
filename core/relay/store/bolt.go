package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"

	bolt "go.etcd.io/bbolt"

	"agentrelay.invalid/relay/core/sys/disk"
)

// This file is one bbolt file that notices when it is damaged, deleted or replaced.

// maxBatch is how many writes can share one transaction.
const maxBatch = 1000

// database runs transactions for as long as its path names the file that it opened, and nobody
// else has written to that file. After that it refuses them all: what it stored would not last.
type database struct {
	path    string
	waiting chan *write
	used    atomic.Bool // since the last ReleaseMemory

	lost context.Context // ends once the file is no longer ours, with the cause
	lose context.CancelCauseFunc

	stuck    context.Context // see Stuck
	getStuck context.CancelFunc

	swapping sync.RWMutex // compaction holds this and writing while it changes current
	current  boltFile

	writing  sync.Mutex
	written  fs.FileInfo // the file as our last write left it
	showsPID bool
}

type write struct {
	change func(*bolt.Tx) error
	err    error
}

// View runs a transaction that only reads.
func (d *database) View(read func(*bolt.Tx) error) error {
	if err := d.check(); err != nil {
		return err
	}
	defer d.used.Store(true)
	d.swapping.RLock()
	defer d.swapping.RUnlock()
	return d.explain(d.transact(func() error { return d.current.View(read) }))
}

// Update succeeds only if the next relay will find the change, which may be run twice.
//
// Writes that wait together share one sync, which makes BenchmarkManyWriters 20 times faster. bbolt's
// Batch would delay a write that comes alone, and gives no moment between commits to check the file.
func (d *database) Update(change func(*bolt.Tx) error) error {
	mine := &write{change: change}
	d.waiting <- mine
	d.writing.Lock()
	defer d.writing.Unlock()
	batch := make([]*write, len(d.waiting)) // without mine, if an earlier batch took it
	for i := range batch {
		batch[i] = <-d.waiting
	}
	if len(batch) < 2 || d.commit(batch...) != nil {
		for _, alone := range batch { // so that only the write at fault fails
			alone.err = d.commit(alone)
		}
	}
	return mine.err
}

func (d *database) commit(batch ...*write) error {
	if err := d.checkLocked(); err != nil {
		return err
	}
	err := d.transact(func() error {
		return d.current.Update(func(tx *bolt.Tx) error {
			for _, w := range batch {
				if err := w.change(tx); err != nil {
					return err
				}
			}
			return nil
		})
	})
	d.used.Store(true)
	d.noteWrite()
	if err != nil {
		return d.explain(err)
	}
	return d.checkLocked()
}

// transact gives the file up if bbolt is left with its locks held.
func (d *database) transact(run func() error) error {
	err := catchPanic(run)
	if errors.Is(err, errLocksHeld) {
		d.lose(Explain(d.path, errReplaced))
		d.getStuck()
	}
	return err
}

// check does not wait for a write in progress, which makes the same check.
func (d *database) check() error {
	if !d.writing.TryLock() {
		return context.Cause(d.lost)
	}
	defer d.writing.Unlock()
	return d.checkLocked()
}

func (d *database) checkLocked() error {
	named, _ := os.Stat(d.path) // nil matches no file
	if !disk.Unchanged(d.written, named) {
		d.lose(Explain(d.path, errReplaced))
	}
	return context.Cause(d.lost)
}

func (d *database) noteWrite() {
	d.written, _ = d.current.file.Stat() // nil matches no file, so the next check fails
}

// Close releases the file, once the transactions in progress have ended. After Stuck, only the
// end of the process does.
func (d *database) Close() error {
	if d.stuck.Err() != nil {
		return nil
	}
	d.writing.Lock()
	defer d.writing.Unlock()
	return d.current.Close()
}

// Lost is closed once the file is known to have been deleted, replaced or written by another.
func (d *database) Lost() <-chan struct{} { return d.lost.Done() }

// Stuck is closed once bbolt has panicked with its locks held, so that other transactions in
// progress never end. That happens when the file is cut short or overwritten under it.
func (d *database) Stuck() <-chan struct{} { return d.stuck.Done() }

// Intact reports whether the file is still as this store left it.
func (d *database) Intact() bool { return d.check() == nil }

// ReleaseMemory gives back the pages of the file that were used since its last call, which would
// otherwise count as an idle relay's memory. They stay in the system's cache.
func (d *database) ReleaseMemory() {
	if d.used.Load() {
		_ = d.View(func(tx *bolt.Tx) error { // the next request meets the same failure
			ReleasePages(tx)
			return nil
		})
		d.used.Store(false)
	}
}
