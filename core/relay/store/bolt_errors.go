package store

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	bolterrors "go.etcd.io/bbolt/errors"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
)

// The codes of the store's errors. Each cause has its own cure.
const (
	CodeDamaged  = "store-damaged"
	CodeNewer    = "store-newer"
	CodeForeign  = "store-foreign"
	CodeBusy     = "store-busy"
	CodeReplaced = "store-replaced"
	CodeFull     = "disk-full"
	CodeUnusable = "store-unusable"
)

// The faults of a file's content, which its reader may find too.
var (
	ErrDamaged = errors.New("the message store is damaged")
	ErrNewer   = errors.New("a newer relay wrote this store")
	ErrForeign = errors.New("this store belongs to another program")
)

var (
	errReplaced   = errors.New("the message store was deleted or replaced under the running relay")
	errBusy       = errors.New("another process has the message store open")
	errCannotGrow = errors.New("the message store could not grow")
	errBug        = errors.New("relay has a bug")

	errLocksHeld = fmt.Errorf("%w: it changed while it was in use", ErrDamaged)
)

var fullErrnos = []error{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG}

// Explain gives a failure to use the file at path its code and its cure.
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
	case errors.Is(cause, ErrDamaged):
		return failure(CodeDamaged, "Run `relay init --yes` to set it aside, or move it away yourself: the relay starts a new one.")
	case errors.Is(cause, errBug):
		return failure("internal", "The store is fine, so leave it. Please report this, with the lines above.")
	case errors.Is(cause, ErrNewer):
		return failure(CodeNewer, "Upgrade relay and run `relay init`, or move the file away.")
	case errors.Is(cause, ErrForeign), errors.Is(cause, disk.ErrNotRegular), disk.IsAbsent(cause):
		return failure(CodeForeign, "Move it away: the relay starts a new store.")
	case errors.Is(cause, errReplaced):
		return failure(CodeReplaced, "Try again: the relay starts anew, with the store that is there now.")
	case errors.Is(cause, bolterrors.ErrTimeout):
		cause = errBusy
		return failure(CodeBusy, "The store is fine, so leave it. Try again in a minute, or end the process that `lsof` names for this file.")
	case IsFull(cause):
		return failure(CodeFull, "Free some space on that disk, then try again.")
	case errors.Is(cause, fs.ErrPermission):
		return failure(CodeUnusable, "The file and its folder must be yours to write. `relay status` says what to change.")
	}
	return failure(CodeUnusable, "Check that the disk is mounted for writing and is healthy.")
}

// IsFull reports whether a write failed for lack of room.
func IsFull(err error) bool {
	return slices.ContainsFunc(fullErrnos, func(errno error) bool { return errors.Is(err, errno) })
}

// restoreErrno gives the system's error back to a failure to grow the file, of which bbolt keeps only the text.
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

// explain leaves a transaction's own errors as they are.
func (d *database) explain(err error) error {
	if errors.Is(err, ErrDamaged) || errors.Is(err, errBug) || errors.Is(err, errCannotGrow) || IsFull(err) {
		return Explain(d.path, err)
	}
	return err
}

// catchPanic turns a panic into an error. bbolt meets a damaged page with a panic or a memory
// fault. Any other panic is a bug, and is reported with its stack.
func catchPanic(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		cause := recover()
		_, isFault := cause.(interface{ Addr() uintptr })
		switch {
		case cause == nil:
		case keepsLocks(string(debug.Stack())):
			err = errLocksHeld
		case isFault:
			err = fmt.Errorf("%w: a part of it is missing", ErrDamaged)
		case boltPanicked():
			err = fmt.Errorf("%w: %.200v", ErrDamaged, cause)
		default:
			err = fmt.Errorf("%w: %v\n%s", errBug, cause, debug.Stack())
		}
	}()
	return restoreErrno(use())
}

// keepsLocks reports whether a panic came as bbolt began a transaction or rolled one back. Only
// there does it have no deferred call to release its locks.
func keepsLocks(stack string) bool {
	return strings.Contains(stack, "bbolt.(*DB).Begin(") || strings.Contains(stack, "bbolt.(*Tx).rollback(")
}

// boltPanicked reports whether bbolt's code is nearer than ours to the panic that its caller has recovered.
func boltPanicked() bool {
	for depth := 2; ; depth++ {
		caller, _, _, found := runtime.Caller(depth)
		name := runtime.FuncForPC(caller).Name()
		if !found || strings.HasPrefix(name, "agentrelay.invalid/") {
			return false
		}
		if strings.HasPrefix(name, "go.etcd.io/bbolt") {
			return true
		}
	}
}
