package tool

import (
	"context"
	"fmt"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/sys/host"
)

// Inbox hands messages to one session.
type Inbox interface {
	// Deliver hands text to the session, and wakes it if it is idle.
	Deliver(text string) error
	// Obstacle returns what makes the session hold or refuse messages now, such as one of its settings.
	Obstacle(host.Host) Obstacle
	// Limits returns the rate at which Deliver may be called.
	Limits() Limits
}

// QuietInbox is an Inbox that can put text before the model without starting a turn. Without one, a
// message sent with --fyi waits until another message wakes the session.
type QuietInbox interface {
	// DeliverQuietly hands over text that the model sees in its next turn, whoever starts that turn.
	// It is called only while the session is idle.
	DeliverQuietly(text string) error
}

// PromptHooked is the Inbox of a tool for which Info.CollectsQuietly holds only in some setups.
type PromptHooked interface {
	// HasPromptHook reports whether the session runs a hook that calls HookRun.AnswerPrompt.
	HasPromptHook() bool
}

// InboxChecker is an Inbox that can tell, without delivering anything, that a delivery would fail.
// Only `relay status` asks. The relay retries instead, since a session that is starting has no inbox yet.
type InboxChecker interface {
	// Check returns why nothing can be delivered now, or the zero value.
	Check() Obstacle
}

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

// TeamLead is the Inbox of a session that starts teammates: helper agents whose processes do not
// descend from it. A teammate is not a session, and the relay credits its commands to the lead.
type TeamLead interface {
	// Leads reports whether a process with these arguments is one of its teammates.
	Leads(arguments []string) bool
}

// Limits are an inbox's rate limits. The zero value is no limit.
type Limits struct {
	Burst    int           // deliveries at once
	Interval time.Duration // between deliveries after a burst
	Backlog  int           // deliveries to a session that stays busy
}

// Obstacle is what keeps messages from a session. The zero value means that nothing does.
type Obstacle struct {
	Refuses   bool   // messages are refused; otherwise they are held for the person's approval
	Temporary bool   // it ends by itself, so `relay status` only warns of it
	Cause     string // a clause in lower case, such as "it has no inbox"
	Hint      string
}

// Outdated returns the obstacle of a session whose tool is older than the least version that works.
func Outdated(title, version, least string) Obstacle {
	return Obstacle{
		Cause: fmt.Sprintf("it runs %s %s, which is too old to take messages", title, version),
		Hint:  fmt.Sprintf("Update it to %s or later, then restart the session.", least),
	}
}

// IsOlder compares versions such as 2.1.220. It returns false if either cannot be parsed.
func IsOlder(version, than string) bool {
	var a, b [3]int
	if _, err := fmt.Sscanf(version, "%d.%d.%d", &a[0], &a[1], &a[2]); err != nil {
		return false
	}
	_, err := fmt.Sscanf(than, "%d.%d.%d", &b[0], &b[1], &b[2])
	return err == nil && slices.Compare(a[:], b[:]) < 0
}
