package tool

import "context"

// Holder is an Inbox whose tool decides, only after a delivery, whether to hold that delivery for
// the person's approval.
type Holder interface {
	// AwaitHold reports whether the tool held the latest delivery. It returns once the tool has
	// decided or ctx has ended, and at once where no hold is possible.
	AwaitHold(ctx context.Context) bool
	// HasHeld reports, without waiting, whether the tool held the latest delivery. Such a delivery
	// is not repeated, since the person may have declined it.
	HasHeld() bool
}
