package store

import (
	"errors"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"agentrelay.invalid/relay/core/internal/disk"
)

// database runs transactions for as long as its path names the file that it opened, and nobody
// else has written to that file. After that it refuses them all: what it stored would not last.
type database struct {
	path    string
	current atomic.Pointer[boltFile] // compaction swaps it
	lost    chan struct{}
	used    atomic.Bool // since the last Rest

	writing sync.Mutex
	written fs.FileInfo // the file as our last write left it
	signed  bool        // see Sign
}

func newDatabase(path string, file *boltFile) *database {
	d := &database{path: path, lost: make(chan struct{})}
	d.current.Store(file)
	d.noteWrite()
	return d
}

// View runs a transaction that only reads.
func (d *database) View(read func(*bolt.Tx) error) error {
	if err := d.check(); err != nil {
		return err
	}
	defer d.used.Store(true)
	for {
		file := d.current.Load()
		err := surviving(func() error { return file.View(read) })
		if !errors.Is(err, bolterrors.ErrDatabaseNotOpen) || file == d.current.Load() {
			return d.explain(err)
		}
	}
}

// Update runs a transaction that writes. It succeeds only if the next relay will find the change.
func (d *database) Update(write func(*bolt.Tx) error) error {
	d.writing.Lock()
	defer d.writing.Unlock()
	if err := d.checkLocked(); err != nil {
		return err
	}
	err := surviving(func() error { return d.current.Load().Update(write) })
	d.used.Store(true)
	d.noteWrite()
	if err != nil {
		return d.explain(err)
	}
	return d.checkLocked()
}

// Close waits for the transactions in progress.
func (d *database) Close() error {
	d.writing.Lock()
	defer d.writing.Unlock()
	return d.current.Load().Close()
}

// check does not wait for a write in progress, which makes the same check.
func (d *database) check() error {
	if !d.writing.TryLock() {
		return d.refusal()
	}
	defer d.writing.Unlock()
	return d.checkLocked()
}

func (d *database) checkLocked() error {
	if err := d.refusal(); err != nil {
		return err
	}
	named, err := os.Stat(d.path)
	if err != nil || !disk.Unchanged(d.written, named) {
		close(d.lost)
	}
	return d.refusal()
}

func (d *database) noteWrite() {
	d.written, _ = d.current.Load().file.Stat() // nil is the same as no file, so the next check fails
}

func (d *database) refusal() error {
	select {
	case <-d.lost:
		return explain(d.path, errReplaced)
	default:
		return nil
	}
}

// explain leaves a transaction's own errors as they are.
func (d *database) explain(err error) error {
	if errors.Is(err, errDamaged) || isFull(err) {
		return explain(d.path, err)
	}
	return err
}

// Lost is closed once the file is known to have been deleted, replaced or written by another.
func (s *Store) Lost() <-chan struct{} { return s.db.lost }

// Intact reports whether the file is still as this store left it.
func (s *Store) Intact() bool { return s.db.check() == nil }

// Rest gives back the pages of the file that were used since its last call, which would
// otherwise count as an idle relay's memory. They stay in the system's cache.
func (s *Store) Rest() {
	if s.db.used.Swap(false) {
		_ = s.db.current.Load().View(func(tx *bolt.Tx) error { // it fails only for a file that is closed
			releasePages(tx)
			return nil
		})
	}
}
