package server

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/frame"
	"agentrelay.invalid/relay/core/internal/relay/peer"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools"
)

// pollWait stays under the five minutes after which a plugin's fetch gives up.
const pollWait = 4 * time.Minute

var pluginStatuses = []string{"idle", "busy", "waiting", "ended"}

// pluginState is what the plugin sends with every poll, so a restarted relay needs no more.
type pluginState struct {
	Sessions []pluginSession `json:"sessions"`
	Handed   []string        `json:"handed"` // refs that it has handed over since its last poll
}

type pluginSession struct {
	ID        string `json:"id"`
	Directory string `json:"directory"`
	Token     string `json:"token"` // empty if the process runs one session at a time
	Status    string `json:"status"`
	Name      string `json:"name"`
	Pane      string `json:"pane"`
}

type pluginPointer struct {
	Session string `json:"session"`
	Ref     string `json:"ref"`
	Text    string `json:"text"`
}

type pollAnswer struct {
	Pointers []pluginPointer `json:"pointers"`
}

func init() { registerStream("POST /{tool}/poll", (*server).servePoll) }

// servePoll takes a plugin's state, and answers once there are pointers for it to hand over. They
// stay queued until a later poll confirms them, so an answer that goes astray loses nothing.
func (s *server) servePoll(w http.ResponseWriter, c call) error {
	polling := tools.ByID(c.PathValue("tool"))
	if polling == nil || !polling.Info().Polls {
		return noRoute(c.Request)
	}
	var state pluginState
	if err := c.decode(&state); err != nil {
		return err
	}
	sessions, err := s.takeState(c, polling.Info(), state)
	if err != nil {
		return err
	}

	// The headers tell the plugin that its state is taken, so that it may send a newer one.
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write([]byte("\n"))
	_ = http.NewResponseController(w).Flush() // the plugin has gone

	pointers, err := s.awaitPointers(c, sessions)
	answer := wire.Answer[pollAnswer]{OK: true, Data: pollAnswer{pointers}}
	if err != nil {
		s.log.Error("answering a poll", "error", err)
		answer = wire.Answer[pollAnswer]{Error: &wire.Error{Code: "internal", Message: "the relay failed: " + err.Error()}}
	}
	_ = json.NewEncoder(w).Encode(answer) // the plugin has gone
	return nil
}

// awaitPointers returns none after pollWait, and at once if no session is open.
func (s *server) awaitPointers(c call, sessions []member) ([]pluginPointer, error) {
	timeout := time.After(pollWait)
	for {
		changed := s.changes.next()
		pointers, err := s.queuedPointers(c, sessions)
		if err != nil || len(pointers) > 0 || len(sessions) == 0 {
			return pointers, err
		}
		select {
		case <-changed:
		case <-timeout:
			return pointers, nil
		case <-c.Context().Done():
			return pointers, nil
		}
	}
}

func (s *server) queuedPointers(c call, sessions []member) ([]pluginPointer, error) {
	pointers := []pluginPointer{}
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
	return pointers, nil
}

// takeState returns the sessions that are still open.
func (s *server) takeState(c call, info tool.Info, state pluginState) (open []member, err error) {
	process, running := peer.Find(c.pid)
	if !slices.Contains(c.connected, info.ID) || !running {
		return nil, refuse(http.StatusForbidden, "not_connected", "Run `relay init --tools "+info.ID+"`.", "%s is not connected", info.Title)
	}
	for _, session := range state.Sessions {
		needsToken := info.SessionVariable != "" && session.Token == ""
		if session.ID == "" || needsToken || !slices.Contains(pluginStatuses, session.Status) {
			return nil, badRequest("each session needs an id, a token, and a status among %q", pluginStatuses)
		}
	}
	defer s.changes.notify()
	var all []member
	for _, session := range state.Sessions {
		m, err := s.roster.takeReport(info.ID, session.reportedBy(process))
		if err != nil {
			return nil, err
		}
		all = append(all, m)
		if m.live {
			open = append(open, m)
		}
	}
	return open, s.confirmHanded(all, state.Handed)
}

func (p pluginSession) reportedBy(process peer.Process) reported {
	return reported{
		Session: tool.Session{ID: p.ID, Process: process, Token: p.Token, Folder: p.Directory, Status: p.Status, Name: p.Name, Pane: p.Pane},
		Ended:   p.Status == "ended",
	}
}

// confirmHanded takes the plugin's word only on its own sessions' pointers.
func (s *server) confirmHanded(sessions []member, refs []string) error {
	for _, ref := range refs {
		message, err := s.store.ByRef(ref)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		for _, session := range sessions {
			to, ok := message.Recipient(session.ID)
			if !ok || to.Ref != ref {
				continue
			}
			if err := s.store.MarkHanded(session.ID, message.ID); err != nil {
				return err
			}
		}
	}
	return nil
}
