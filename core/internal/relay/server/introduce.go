package server

import (
	"net/http"

	"agentrelay.invalid/relay/core/internal/relay/frame"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

// introduce answers the hook of a tool's starting session.
func (s *server) introduce(c call, toolID string) (_ any, err error) {
	if c.snapshot, err = s.lookAt(toolID); err != nil { // it may have switched to another conversation
		return nil, err
	}
	session, ok := c.session(c.tokens(), true)
	if !ok {
		return nil, refuse(http.StatusForbidden, "not_a_session", "", "only an interactive session of a connected login joins")
	}
	unread, err := s.store.Unread(session.ID, 0)
	if obstacle, _ := s.obstacle(session); obstacle.Cause != "" {
		unread = nil // what awaits the person's approval must not come in by this door
	}
	var handed []store.Message
	for _, message := range unread[:min(len(unread), maxPointers)] {
		if delivery, err := s.store.Delivery(session.ID, message.ID); err == nil && !delivery.Queued && !delivery.Declined {
			handed = append(handed, message)
		}
	}
	return wire.Text{Text: frame.Introduction(c.hints(session), session.Name, c.pointers(session, handed))}, err
}
