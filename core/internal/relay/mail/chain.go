package mail

import (
	"time"

	"agentrelay.invalid/relay/core/internal/relay/roster"
)

// chainMemory is how long a message counts as the cause of what its recipient sends next.
const chainMemory = time.Hour

// chainOf counts the messages in a row that sessions have sent each other, ending with a new one.
// What a session sends follows from what it has lately received, whether or not it names that.
func (o *Office) chainOf(e *envelope) (int, error) {
	if !e.sender.IsSession() {
		return 0, nil
	}
	toSession := false
	deepestRecipient := 0
	for _, to := range e.To {
		if to.Ref == "" {
			continue
		}
		depth, err := o.chainDepth(e.view, to.ID)
		if err != nil {
			return 0, err
		}
		toSession = true
		deepestRecipient = max(deepestRecipient, depth)
	}
	if !toSession { // it wakes nobody, and a session must be able to tell its user
		return 0, nil
	}
	depth, err := o.chainDepth(e.view, e.sender.ID)
	if depth > maxChain && deepestRecipient < maxChain/2 {
		depth = 0 // the recipients had no part in the run that was stopped
	}
	return max(depth, e.Chain), err
}

// chainDepth returns the place in a chain of a session's next message. A message from a person
// starts the count again.
func (o *Office) chainDepth(v roster.View, session string) (depth int, err error) {
	recent, err := o.Store.Recent(session, time.Now().Add(-chainMemory))
	for _, delivery := range recent {
		if sender := v.ByID(delivery.From); sender != nil && !sender.IsSession() {
			break
		}
		depth = max(depth, delivery.Chain+1)
	}
	return depth, err
}
