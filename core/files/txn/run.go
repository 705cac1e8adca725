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
	// Fault is asked before every file operation, and its error stands for the operation's.
	Fault func(op, path string) error
	// Done is told the index of each change that has been made.
	Done func(index int)
}

// Failure says which change failed, and whether the earlier ones could be undone.
type Failure struct {
	Index    int
	Cause    error
	RollBack error // nil when the disk is as it was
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

// Finish makes changes that are past the point of no return, and stops at the first failure.
func (r Runner) Finish(changes []Change) *Failure {
	_, failure := r.forward(context.Background(), changes)
	return failure
}

// forward also returns how many changes reached the disk: one whose sync failed is among them.
func (r Runner) forward(ctx context.Context, changes []Change) (int, *Failure) {
	for i, change := range changes {
		if err := ctx.Err(); err != nil {
			return i, &Failure{Index: i, Cause: err}
		}
		if err := r.perform(change); err != nil {
			return i, &Failure{Index: i, Cause: err}
		}
		if err := r.syncFolder(filepath.Dir(change.Path)); err != nil {
			return i + 1, &Failure{Index: i, Cause: err}
		}
		if r.Done != nil {
			r.Done(i)
		}
	}
	return len(changes), nil
}

// undo stops at its first failure, because the records that a later run needs come earlier in the list.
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
