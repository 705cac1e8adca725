package server

import (
	"time"
)

// chainMemory is how long a message counts as the cause of what its recipient sends next.
const chainMemory = time.Hour

// chainOf counts the messages in a row that sessions have sent each other, ending with a draft.
// What a session sends follows from what it has lately received, whether or not it names that.
func (s *server) chainOf(v snapshot, d *draft) (int, error) {
	if !d.sender.isSession() {
		return 0, nil
	}
	toSession := false
	deepestRecipient := 0
	for _, to := range d.To {
		if to.Ref == "" {
			continue
		}
		depth, err := s.chainDepth(v, to.ID)
		if err != nil {
			return 0, err
		}
		toSession = true
		deepestRecipient = max(deepestRecipient, depth)
	}
	if !toSession { // it wakes nobody, and a session must be able to tell its user
		return 0, nil
	}
	depth, err := s.chainDepth(v, d.sender.ID)
	if depth > maxChain && deepestRecipient < maxChain/2 {
		depth = 0 // the recipients had no part in the run that was stopped
	}
	return max(depth, d.Chain), err
}

// chainDepth returns the place in a chain of a session's next message. A message from a person
// starts the count again.
func (s *server) chainDepth(v snapshot, session string) (depth int, err error) {
	recent, err := s.store.Recent(session, time.Now().Add(-chainMemory))
	for _, delivery := range recent {
		if sender := v.byID(delivery.From); sender != nil && !sender.isSession() {
			break
		}
		depth = max(depth, delivery.Chain+1)
	}
	return depth, err
}
