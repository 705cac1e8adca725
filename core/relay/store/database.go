package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
	"golang.org/x/sys/unix"

	"agentrelay.invalid/relay/core/sys/disk"
)

const (
	// lockTimeout is long enough for a status check to finish reading the file, or a relay to exit.
	lockTimeout = 3 * time.Second
	// maxBatch is how many writes can share one transaction.
	maxBatch = 1000
)

// database wraps bbolt. It runs transactions for as long as its path names the file that it opened,
// and no other process has written to that file. After that the file is lost, and every
// transaction fails, because the next relay would not find what it stored.
type database struct {
	path     string
	waiting  chan *pendingWrite
	expected atomic.Pointer[fs.FileInfo] // the file as our last write left it

	isUnnamed bool // the file is a private copy that no path leads to

	lost context.Context // ends when the file is lost, with the cause
	lose context.CancelCauseFunc

	erasing  sync.Mutex // held by Store.Delete and Store.Scrub, so that a scrub clears no note of a later deletion
	writing  sync.Mutex
	swapping sync.RWMutex // replaceWithCopy holds this and writing while it changes current
	current  boltFile
}

// boltFile is a bbolt database with the file under it.
type boltFile struct {
	*bolt.DB
	file *os.File
}

type pendingWrite struct {
	change func(*bolt.Tx) error
	err    error
}

// openDatabase opens an existing file, and refuses one that has been truncated.
func openDatabase(path string, readOnly bool) (*database, error) {
	file, err := openBolt(path, readOnly)
	if err != nil {
		return nil, Explain(path, err)
	}
	d := &database{path: path, current: file, waiting: make(chan *pendingWrite, maxBatch)}
	d.lost, d.lose = context.WithCancelCause(context.Background())
	d.noteWrite()
	err = d.view(func(tx *bolt.Tx) error {
		if size := (*d.expected.Load()).Size(); size < tx.Size() {
			return fmt.Errorf("%w: it has %d of its %d bytes", errDamaged, size, tx.Size())
		}
		return nil
	})
	if err != nil {
		_ = d.Close()
		return nil, Explain(path, err)
	}
	return d, nil
}

// openBolt opens an existing file. A failure that is neither a system error nor a timeout is damage.
func openBolt(path string, readOnly bool) (opened boltFile, err error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return opened, disk.ErrNotRegular
	}
	options := bolt.Options{ReadOnly: readOnly, PreLoadFreelist: true, Timeout: lockTimeout, NoSync: !disk.Syncs(), NoGrowSync: !disk.Syncs()}
	options.OpenFile = func(path string, flag int, mode fs.FileMode) (file *os.File, err error) {
		opened.file, err = os.OpenFile(path, flag&^os.O_CREATE, mode)
		return opened.file, err
	}
	err = recoverPanic(func() (err error) {
		opened.DB, err = bolt.Open(path, 0, &options)
		return restoreErrno(err)
	})
	if crash, panicked := errors.AsType[*panicError](err); panicked {
		// The panic left the file mapped, and a mapping keeps the lock after the file is closed.
		_ = unix.Flock(int(opened.file.Fd()), unix.LOCK_UN)
		_ = opened.file.Close()
		return opened, crash.asDamage()
	}
	_, isSystemError := errors.AsType[syscall.Errno](err)
	if err != nil && !isSystemError && !errors.Is(err, errCannotGrow) && !errors.Is(err, bolterrors.ErrTimeout) {
		err = fmt.Errorf("%w: %w", errDamaged, err)
	}
	return opened, err
}

// view runs a transaction that only reads.
func (d *database) view(read func(*bolt.Tx) error) error {
	if err := d.checkUnlessWriting(); err != nil {
		return err
	}
	d.swapping.RLock()
	defer d.swapping.RUnlock()
	return d.transact(func() error { return d.current.View(read) })
}

// update runs a transaction that writes. It succeeds only if the next relay will find the change.
// The function may be called twice, so it must have no effect outside the transaction.
//
// Writes that wait together share one sync, which makes BenchmarkManyWriters 20 times faster. bbolt's
// Batch would delay a write that comes alone, and gives no moment between commits to check the file.
func (d *database) update(change func(*bolt.Tx) error) error {
	mine := &pendingWrite{change: change}
	d.waiting <- mine
	d.writing.Lock()
	defer d.writing.Unlock()
	batch := make([]*pendingWrite, len(d.waiting)) // without mine, if an earlier batch took it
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

func (d *database) commit(batch ...*pendingWrite) error {
	if err := d.check(); err != nil {
		return err
	}
	err := d.transact(func() error {
		return d.current.Update(func(tx *bolt.Tx) error {
			for _, write := range batch {
				if err := write.change(tx); err != nil {
					return err
				}
			}
			return nil
		})
	})
	d.noteWrite()
	if err != nil {
		return err
	}
	return d.check()
}

// transact calls bbolt. It gives a code and a hint to the failures of the file, and returns the
// transaction's own errors as they are.
func (d *database) transact(run func() error) error {
	err := restoreErrno(recoverPanic(run))
	if crash, panicked := errors.AsType[*panicError](err); panicked {
		err = d.diagnose(crash)
	}
	if errors.Is(err, errDamaged) || errors.Is(err, errBug) || errors.Is(err, errCannotGrow) || IsFull(err) {
		return Explain(d.path, err)
	}
	return err
}

// diagnose tells damage from a bug of ours, so that nobody is told to move a healthy store away.
// bbolt panics when it meets a damaged page, so the file is damaged if reading all of it panics too.
//
// The check comes first, and does not wait for a write in progress: over a file that has changed,
// bbolt may have panicked with its mutexes held. At worst a relay exits that did not have to.
func (d *database) diagnose(crash *panicError) error {
	if d.check() != nil {
		return fmt.Errorf("%w: it changed while it was in use", errDamaged)
	}
	if crash.isFault() || recoverPanic(func() error { return d.current.View(verifyEntries) }) != nil {
		return crash.asDamage()
	}
	return fmt.Errorf("%w: %v\n%s", errBug, crash.value, crash.stack)
}

// check returns an error if the file is lost.
func (d *database) check() error {
	if d.isUnnamed {
		return nil
	}
	named, _ := os.Stat(d.path) // nil matches no file
	if !disk.Unchanged(*d.expected.Load(), named) {
		d.lose(Explain(d.path, errReplaced))
	}
	return context.Cause(d.lost)
}

// checkUnlessWriting leaves the check to a write in progress, whose changes would look like another process's.
func (d *database) checkUnlessWriting() error {
	if !d.writing.TryLock() {
		return context.Cause(d.lost)
	}
	defer d.writing.Unlock()
	return d.check()
}

func (d *database) noteWrite() {
	info, _ := d.current.file.Stat() // nil matches no file, so the next check fails
	d.expected.Store(&info)
}

// Intact reports whether the file is still as this store left it.
func (d *database) Intact() bool { return d.checkUnlessWriting() == nil }

// Lost is closed once the file is known to have been deleted, replaced or written by another process.
func (d *database) Lost() <-chan struct{} { return d.lost.Done() }

// Close waits for the transactions in progress, and releases the file. A lost file is left for the
// end of the process to release: if bbolt panicked over it, bbolt may hold its mutexes for ever.
func (d *database) Close() error {
	if d.lost.Err() != nil {
		return nil //nolint:nilerr // the loss has been reported to the transaction that met it
	}
	d.writing.Lock()
	defer d.writing.Unlock()
	return d.current.Close()
}
