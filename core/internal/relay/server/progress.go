package server

import (
	"cmp"
	"errors"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

// progressWait is short because nothing tells the relay that a session has ended or a setting
// has changed: the next request finds out.
const progressWait = time.Second

func init() { register("GET /progress", (*server).progress, "id", "seen") }

// progress says how far a direct message has come, waiting a little for news if that is the
// state the caller has seen.
func (s *server) progress(c call) (any, error) {
	sender, err := s.caller(c)
	id, numberErr := c.number("id")
	if err := cmp.Or(err, numberErr); err != nil {
		return nil, err
	}
	message, err := s.store.Message(id)
	if message.From.ID != sender.ID || message.Channel != "" {
		return nil, notYours(err, "message")
	}
	for timeout := time.After(progressWait); ; {
		changed := s.changes.next()
		progress, err := s.progressOf(c.snapshot, message)
		if err != nil || string(progress.State) != c.query.Get("seen") {
			return progress, err
		}
		select {
		case <-changed:
		case <-timeout:
			return progress, nil
		case <-c.Context().Done():
			return progress, nil
		}
	}
}

func (s *server) progressOf(v snapshot, message store.Message) (wire.Progress, error) {
	if reply, err := s.store.Reply(message); !errors.Is(err, store.ErrNotFound) {
		return wire.Progress{State: wire.Replied, Reply: new(s.present(reply))}, err
	}
	to := message.To[0]
	recipient, err := v.withID(to.ID, to.Name)
	if err != nil {
		return wire.Progress{}, err
	}
	queued, unread, err := s.store.Pending(to.ID, message.ID)
	_, notice := s.obstacle(recipient)
	switch {
	case !unread:
		return wire.Progress{State: wire.Read}, err
	case notice != "":
		return wire.Progress{State: wire.Held, Notice: notice}, err
	case queued:
		return wire.Progress{State: wire.Queued}, err
	}
	return wire.Progress{State: wire.Unread}, err
}
