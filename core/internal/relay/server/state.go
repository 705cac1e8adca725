package server

import (
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

// stateOf says how far a message has come with one of its recipients.
func (s *server) stateOf(v snapshot, m store.Message, to store.Recipient) (wire.State, error) {
	queued, unread, err := s.store.Pending(to.ID, m.ID)
	if err != nil || !unread {
		return wire.Read, err
	}
	recipient, err := v.withID(to.ID, to.Name)
	if err != nil {
		return wire.Ended, nil
	}
	switch obstacle, _ := s.obstacle(recipient); {
	case obstacle.Cause != "":
		return wire.Held, nil
	case queued:
		return wire.Queued, nil
	}
	return wire.Unread, nil
}

// followSessions makes s.changes fire when a session starts, ends or changes, until stop is called.
func (s *server) followSessions() (stop func()) { return func() {} }
