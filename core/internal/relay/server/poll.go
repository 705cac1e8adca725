package server

import (
	"errors"
	"net/http"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/frame"
	"agentrelay.invalid/relay/core/internal/relay/peer"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/tool"
)

// pollWait stays under the five minutes after which a plugin's fetch gives up.
const pollWait = 4 * time.Minute

// pluginState is what the plugin sends with every poll, so a restarted relay needs no more.
type pluginState struct {
	Sessions []pluginSession `json:"sessions"`
	Handed   []string        `json:"handed"` // refs that it has handed over since the last answer
}

type pluginSession struct {
	ID        string `json:"id"`
	Directory string `json:"directory"`
	Token     string `json:"token"`
	Status    string `json:"status"` // idle, busy or ended
}

type pluginPointer struct {
	Session string `json:"session"`
	Ref     string `json:"ref"`
	Text    string `json:"text"`
}

// poll takes the plugin's state, and answers once there are pointers for it to hand over. They
// stay queued until a later poll confirms them, so an answer that goes astray loses nothing.
func (s *server) poll(c call, info tool.Info) (any, error) {
	var state pluginState
	if err := c.decode(&state); err != nil {
		return nil, err
	}
	sessions, err := s.takeState(c, info, state)
	if err != nil {
		return nil, err
	}
	pointers := []pluginPointer{}
	for timeout := time.After(pollWait); ; {
		changed := s.changes.next()
		for _, session := range sessions {
			queued, err := s.store.Queued(session.ID, maxPointers)
			if err != nil {
				return nil, err
			}
			for _, message := range queued {
				to, _ := message.Recipient(session.ID)
				pointers = append(pointers, pluginPointer{session.Session, to.Ref, frame.Pointer(c.hints(session), message, to)})
			}
		}
		if len(pointers) == 0 && len(sessions) > 0 { // with none open, the plugin is shutting down
			select {
			case <-changed:
				continue
			case <-timeout:
			case <-c.Context().Done():
			}
		}
		return map[string]any{"pointers": pointers}, nil
	}
}

// takeState returns the sessions that are still open.
func (s *server) takeState(c call, info tool.Info, state pluginState) (open []member, err error) {
	process, running := peer.Find(c.pid)
	if !slices.Contains(c.connected, info.ID) || !running {
		return nil, refuse(http.StatusForbidden, "not_connected", "Run `relay init --tools "+info.ID+"`.", "%s is not connected", info.Title)
	}
	var reported []member
	for _, session := range state.Sessions {
		if session.ID == "" || session.Token == "" || !slices.Contains([]string{"idle", "busy", "ended"}, session.Status) {
			return nil, badRequest("each session needs an id, a token, and a status of idle, busy or ended")
		}
		m, err := s.roster.report(info.ID, process, session)
		if err != nil {
			return nil, err
		}
		if reported = append(reported, m); m.live {
			open = append(open, m)
		}
	}
	for _, ref := range state.Handed {
		message, err := s.store.ByRef(ref)
		for _, session := range reported {
			if to, ok := message.Recipient(session.ID); ok && to.Ref == ref {
				err = s.store.MarkHanded(session.ID, message.ID)
				s.changes.notify()
			}
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
	}
	return open, nil
}
