package tool

import "context"

// HoldAwaiter is an Inbox whose tool decides only after a delivery whether to hold it for the
// person's approval.
type HoldAwaiter interface {
	// AwaitHold reports whether the tool held the latest delivery. It returns once the tool has
	// decided or ctx has ended, and at once where no hold is possible.
	AwaitHold(ctx context.Context) bool
}

// Holder is an Inbox whose tool may hold a message for the person's approval. MayHold reports
// whether it held the latest delivery, which is then not repeated: they may have declined it.
type Holder interface {
	MayHold() bool
}
