// Package disk examines the file system for code that must not be surprised by it. Every read has a
// size limit and never blocks on a FIFO. A State is a snapshot of one path, and a View caches the
// States that a plan was made from, so that a later change to any of them is noticed.
// Read read.go first, then state.go and view.go. Package txn does the writing.
package disk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

var (
	// ErrNotRegular is returned for a folder, FIFO, socket or device in a file's place.
	ErrNotRegular = errors.New("not a regular file")
	// ErrHardLinked is why a file with several hard links is not edited. Replacing it would leave
	// the other names with the old content, and a crash could leave a write in place half done.
	ErrHardLinked = errors.New("it has another hard link, which an edit would leave with the old content")
	// ErrTooLarge is returned for a file past the caller's limit.
	ErrTooLarge = errors.New("too large")
)

// Open opens a regular file for reading. Unlike os.Open, it never waits on a FIFO.
func Open(path string) (*os.File, fs.FileInfo, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = &fs.PathError{Op: "open", Path: path, Err: ErrNotRegular}
	}
	if err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	return file, info, nil
}

// ReadFile returns the bytes of a regular file of at most limit bytes.
func ReadFile(path string, limit int64) ([]byte, error) {
	file, info, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info.Size() > limit {
		return nil, &fs.PathError{Op: "read", Path: path, Err: TooLarge(limit)}
	}
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(file, limit))
	return data.Bytes(), err
}

// TooLarge is ErrTooLarge with the limit named.
func TooLarge(limit int64) error {
	return fmt.Errorf("%w: over %g MiB", ErrTooLarge, float64(limit)/(1<<20))
}

// IsAbsent reports whether err means that nothing has that path.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
