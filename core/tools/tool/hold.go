package tool

import "context"

// HoldAwaiter is an Inbox whose tool decides only after a delivery whether to hold it for the
// person's approval.
type HoldAwaiter interface {
	// AwaitHold reports whether the tool held the latest delivery. It returns once the tool has
	// decided or ctx has ended, and at once where no hold is possible.
	AwaitHold(ctx context.Context) bool
}
