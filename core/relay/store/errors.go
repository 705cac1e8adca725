package store

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	bolterrors "go.etcd.io/bbolt/errors"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
)

// ErrNotFound is returned for what never existed or has expired.
var ErrNotFound = errors.New("not found")

// The failures of the file. Explain gives each its code and its hint.
var (
	errDamaged    = errors.New("the message store is damaged")
	errNewer      = errors.New("a newer relay wrote this store")
	errForeign    = errors.New("this store belongs to another program")
	errReplaced   = errors.New("the message store was deleted or replaced under the running relay")
	errBusy       = errors.New("another process has the message store open")
	errCannotGrow = errors.New("the message store could not grow")
	errBug        = errors.New("relay has a bug")
)

var fullErrnos = []error{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG}

// Explain gives a failure to use the file at path its code and its hint.
func Explain(path string, cause error) error {
	if _, explained := errors.AsType[*problem.Error](cause); explained {
		return cause
	}
	failure := func(code, hint string) error {
		described := problem.New(path, cause, hint)
		described.Code = code
		return described
	}
	switch {
	case errors.Is(cause, errDamaged):
		return failure(api.CodeStoreDamaged, "Run `relay init --yes` to set it aside, or move it away yourself: the relay starts a new one.")
	case errors.Is(cause, errBug):
		return failure("internal", "The store is fine, so leave it. Please report this, with the lines above.")
	case errors.Is(cause, errNewer):
		return failure(api.CodeStoreNewer, "Upgrade relay and run `relay init`, or move the file away.")
	case errors.Is(cause, errForeign), errors.Is(cause, disk.ErrNotRegular), disk.IsAbsent(cause):
		return failure(api.CodeStoreForeign, "Move it away: the relay starts a new store.")
	case errors.Is(cause, errReplaced):
		return failure(api.CodeStoreReplaced, "Try again: the relay starts anew, with the store that is there now.")
	case errors.Is(cause, bolterrors.ErrTimeout):
		cause = errBusy
		return failure(api.CodeStoreBusy, "The store is fine, so leave it. Try again in a minute, or end the process that `lsof` names for this file.")
	case IsFull(cause):
		return failure(api.CodeDiskFull, "Free some space on that disk, then try again.")
	case errors.Is(cause, fs.ErrPermission):
		return failure(api.CodeStoreUnusable, "The file and its folder must be yours to write. `relay status` says what to change.")
	}
	return failure(api.CodeStoreUnusable, "Check that the disk is mounted for writing and is healthy.")
}

// IsFull reports whether a write failed for lack of room.
func IsFull(err error) bool {
	return slices.ContainsFunc(fullErrnos, func(errno error) bool { return errors.Is(err, errno) })
}

// restoreErrno recognizes a full disk when bbolt fails to grow the file. bbolt formats that error with
// %s and not %w, so errors.Is cannot find the errno, and only its text is left.
func restoreErrno(err error) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	if !strings.HasPrefix(text, "file resize error: ") && !strings.HasPrefix(text, "file sync error: ") {
		return err
	}
	for _, errno := range fullErrnos {
		if strings.HasSuffix(text, errno.Error()) {
			err = errno
		}
	}
	return fmt.Errorf("%w: %w", errCannotGrow, err)
}

// panicError is a panic that recoverPanic has recovered.
type panicError struct {
	value any
	stack []byte
}

func (p *panicError) Error() string { return fmt.Sprint(p.value) }

// isFault reports whether the panic was a memory fault, as when a damaged page points beyond the file's end.
func (p *panicError) isFault() bool {
	_, isFault := p.value.(interface{ Addr() uintptr })
	return isFault
}

func (p *panicError) asDamage() error {
	if p.isFault() {
		return fmt.Errorf("%w: a part of it is missing", errDamaged)
	}
	return fmt.Errorf("%w: %.200v", errDamaged, p.value)
}

// recoverPanic returns a panic or a memory fault as a *panicError. bbolt has no other way to report a damaged page.
func recoverPanic(run func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if value := recover(); value != nil {
			err = &panicError{value, debug.Stack()}
		}
	}()
	return run()
}
