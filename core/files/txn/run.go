package txn

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
)

// ErrChanged means that a path no longer holds what the change expected.
var ErrChanged = errors.New("a file changed while relay was working")

// Runner applies changes. The zero value is ready to use.
type Runner struct {
	// Fault lets a test inject failures. If it is set, it is called before every file operation,
	// and an error from it fails that operation.
	Fault func(op, path string) error
	// Done, if it is set, is called with the index of each change that has been made.
	Done func(index int)
}

// Failure says which change failed, and whether the earlier ones could be undone.
type Failure struct {
	Index    int
	Cause    error
	RollBack error // why the roll-back failed; nil when the disk is as it was
}

func (f *Failure) Error() string { return f.Cause.Error() }
func (f *Failure) Unwrap() error { return f.Cause }

// Apply makes the changes in order. On a failure or a cancellation it undoes those made.
func (r Runner) Apply(ctx context.Context, changes []Change) *Failure {
	made, failure := r.forward(ctx, changes)
	if failure != nil {
		failure.RollBack = r.undo(changes[:made])
	}
	return failure
}

// Finish makes the changes in order, and stops at the first failure. It undoes nothing, and cannot be cancelled.
func (r Runner) Finish(changes []Change) *Failure {
	_, failure := r.forward(context.Background(), changes)
	return failure
}

// forward makes the changes, and returns how many reached the disk. That includes a change whose sync failed.
func (r Runner) forward(ctx context.Context, changes []Change) (int, *Failure) {
	for i, change := range changes {
		if err := ctx.Err(); err != nil {
			return i, &Failure{Index: i, Cause: err}
		}
		if err := r.perform(change); err != nil {
			return i, &Failure{Index: i, Cause: err}
		}
		if isLast := i+1 == len(changes); isLast || !sharesSync(change, changes[i+1]) {
			if err := r.syncFolder(filepath.Dir(change.Path)); err != nil {
				return i + 1, &Failure{Index: i, Cause: err}
			}
		}
		if r.Done != nil {
			r.Done(i)
		}
	}
	return len(changes), nil
}

// sharesSync reports whether the sync after the next change can serve this one too. Empty folders that
// are removed side by side may reach the disk in any order.
func sharesSync(change, next Change) bool {
	return change.Op == RemoveFolder && next.Op == RemoveFolder && filepath.Dir(change.Path) == filepath.Dir(next.Path)
}

// undo rolls the changes back, last first. It stops at its first failure: the record comes early in the
// list, and a later run needs the record for as long as any change after it remains.
func (r Runner) undo(made []Change) error {
	var back []Change
	for _, change := range slices.Backward(made) {
		if change.Op != Discard && change.Op != DiscardFolder && change.Op != RemoveFolder {
			back = append(back, change.reversed())
		}
	}
	if failure := (Runner{Fault: r.Fault}).Finish(back); failure != nil {
		return failure
	}
	return nil
}
