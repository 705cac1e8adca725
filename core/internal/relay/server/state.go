package server

import (
	"errors"
	"fmt"

	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
	"agentrelay.invalid/relay/core/internal/tool"
)

// stateOf says how far a message has come with one of its recipients.
func (s *server) stateOf(v snapshot, m store.Message, to store.Recipient) (wire.State, error) {
	delivery, err := s.store.Delivery(to.ID, m.ID)
	if err != nil && !errors.Is(err, store.ErrNotFound) { // it may have expired since it was loaded
		return "", err
	}
	return s.stateFrom(v, m, to, delivery), nil
}

func (s *server) stateFrom(v snapshot, m store.Message, to store.Recipient, delivery store.Delivery) wire.State {
	recipient := v.byID(to.ID)
	live := recipient != nil && recipient.live
	switch {
	case delivery.Reply != 0:
		return wire.Replied
	case !delivery.Unread:
		return wire.Read
	case !live && m.Later:
		return wire.Kept
	case !live:
		return wire.Ended
	case s.isObstructed(v, recipient):
		return wire.Held
	case delivery.Queued && delivery.Reminders == 0:
		return wire.Queued
	}
	return wire.Unread
}

// isObstructed reads a session's settings once for each snapshot, however many messages ask.
func (s *server) isObstructed(v snapshot, m *member) bool {
	obstructed, known := v.obstructed.Load(m.ID)
	if !known {
		obstacle, _ := s.obstacle(*m)
		obstructed = obstacle.Cause != ""
		v.obstructed.Store(m.ID, obstructed)
	}
	return obstructed.(bool)
}

// obstacle returns what keeps messages from a member, and a sentence or two that say so.
func (s *server) obstacle(m member) (found tool.Obstacle, notice string) {
	switch {
	case m.unreachable.Cause != "":
		found = m.unreachable
		found.Refuses = true
	case m.inbox != nil:
		found = m.inbox.Obstacle(s.host)
	}
	if found.Cause == "" {
		return found, ""
	}
	return found, m.obstructedBy(found) + ". " + found.Fix
}

func (m *member) obstructedBy(obstacle tool.Obstacle) string {
	effect := "holds messages until they are approved in that session"
	switch {
	case m.unreachable.Cause != "":
		effect = "cannot be reached"
	case obstacle.Refuses:
		effect = "refuses messages"
	}
	return fmt.Sprintf("@%s %s: %s", m.Name, effect, obstacle.Cause)
}
