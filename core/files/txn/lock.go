package txn

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/gofrs/flock"

	"agentrelay.invalid/relay/core/sys/problem"
)

const (
	lockTimeout = 30 * time.Second
	lockPoll    = 10 * time.Millisecond
)

// Lock keeps other runs out of a home folder. It locks the folder itself, so there is no lock
// file to create, to clean up or to go stale.
func Lock(ctx context.Context, home string) (unlock func(), err error) {
	lock := flock.New(home, flock.SetFlag(os.O_RDONLY))
	bounded, stop := context.WithTimeout(ctx, lockTimeout)
	defer stop()
	switch _, err := lock.TryLockContext(bounded, lockPoll); {
	case ctx.Err() != nil:
		return nil, errors.Join(ctx.Err(), lock.Close())
	case errors.Is(err, context.DeadlineExceeded):
		return nil, problem.New(home, errors.New("another run of relay is changing this home folder"), "Let it finish, then try again.")
	case err != nil:
		return nil, problem.New(home, err, "Check that the home folder is yours to read.")
	}
	return func() { _ = lock.Close() }, nil
}
