package mail

import (
	"context"
	"errors"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
)

// pollWait stays under the five minutes after which a plugin's fetch gives up.
const pollWait = 4 * time.Minute

// Pointer is one that a plugin is to hand over.
type Pointer struct {
	Session string `json:"session"` // the tool's own id
	Ref     string `json:"ref"`
	Text    string `json:"text"`
}

// Await returns once there are pointers for a plugin's sessions. They stay queued until Confirm,
// so an answer that goes astray loses nothing. It returns none after pollWait, and at once if no
// session is open.
func (s *Deliverer) Await(ctx context.Context, v roster.View, sessions []roster.Agent) ([]Pointer, error) {
	open := slices.DeleteFunc(slices.Clone(sessions), func(m roster.Agent) bool { return !m.Live })
	listener := s.Store.Events.Listen(func(e store.Event) bool {
		return (e.Kind == store.Queued || e.Kind == store.AgentChanged) && slices.ContainsFunc(open, func(m roster.Agent) bool { return m.ID == e.Agent })
	})
	defer listener.Close()
	ctx, stop := context.WithTimeout(ctx, pollWait)
	defer stop()
	for {
		found := []Pointer{}
		for _, session := range open {
			queued, err := s.queued(session.ID)
			if err != nil {
				return nil, err
			}
			for i, text := range pointers(v, session, queued) {
				to, _ := queued[i].Recipient(session.ID)
				found = append(found, Pointer{session.Session, to.Ref, text})
			}
		}
		if len(found) > 0 || len(open) == 0 || !listener.Wait(ctx, 0) {
			return found, nil
		}
	}
}

// Confirm takes a plugin's word that it handed pointers over, but only for its own sessions.
func (s *Deliverer) Confirm(sessions []roster.Agent, refs []string) error {
	for _, ref := range refs {
		message, err := s.Store.ByRef(ref)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		for _, session := range sessions {
			if to, ok := message.Recipient(session.ID); ok && to.Ref == ref {
				s.markHanded(session.ID, message.ID)
			}
		}
	}
	return nil
}
