package server

import (
	"cmp"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

const (
	progressWait = wire.Heartbeat

	// turnGrace keeps a status from just before a session read a message from counting as the end of its turn.
	turnGrace = 2 * time.Second
)

func init() { register("GET /progress", (*server).progress, "id", "seen") }

// progress says how far a direct message has come, waiting a little for news if that is what the
// caller has seen.
func (s *server) progress(c call) (any, error) {
	sender, err := s.caller(c)
	id, numberErr := c.number("id")
	if err := cmp.Or(err, numberErr); err != nil {
		return nil, err
	}
	question, err := s.store.Message(id)
	if question.From.ID != sender.ID || question.Channel != "" {
		return nil, notYours(err, "message")
	}
	defer s.followSessions()()
	for timeout := time.After(progressWait); ; {
		changed := s.changes.next()
		progress, err := s.progressOf(c.latest(s.roster), question)
		if err != nil || progress.Reply != nil {
			s.waits.end(id)
			return progress, err
		}
		if progress.Step() != c.query.Get("seen") {
			return progress, nil
		}
		select {
		case <-changed:
		case <-timeout:
			return progress, nil
		case <-c.Context().Done():
			s.waits.end(id)
			return progress, nil
		}
	}
}

func (s *server) progressOf(v snapshot, question store.Message) (wire.Progress, error) {
	to := question.To[0]
	delivery, err := s.store.Delivery(to.ID, question.ID)
	if err != nil {
		return wire.Progress{}, notYours(err, "message")
	}
	progress := wire.Progress{State: s.stateFrom(v, question, to, delivery)}
	if progress.State == wire.Replied {
		reply, err := s.store.Message(delivery.Reply)
		progress.Reply = new(s.present(reply))
		return progress, err
	}
	recipient, err := v.withID(to.ID, to.Name)
	if err != nil && progress.State != wire.Kept {
		return progress, endedWithoutReply(v, recipient, to, delivery)
	}
	read := s.waits.renew(question.ID, to.ID, !delivery.Unread)
	switch {
	case progress.State == wire.Held:
		_, progress.Notice = s.obstacle(recipient)
	case recipient.status == "waiting":
		progress.Stall = wire.AtPrompt
	case progress.State == wire.Read && recipient.status == "idle" && time.Since(read) > turnGrace:
		progress.Stall = wire.TurnEnded
	}
	return progress, nil
}

func endedWithoutReply(v snapshot, recipient member, to store.Recipient, delivery store.Delivery) error {
	recipient.Party = to.Party
	ended := v.hasEnded(recipient)
	if delivery.Unread {
		ended.body.Message += " with the message unread"
	} else {
		ended.body.Message += " after reading the message, without a reply"
	}
	return ended
}
