package outcome

import (
	"context"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/events"
	"agentrelay.invalid/relay/core/internal/relay/mail"
	"agentrelay.invalid/relay/core/internal/relay/roster"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
	"agentrelay.invalid/relay/core/internal/tool"
)

const (
	progressWait = wire.Heartbeat

	// turnGrace keeps a status from just before a session read a message from counting as the end of its turn.
	turnGrace = 2 * time.Second
)

// Progress says how far a direct message has come. If that is the step that the sender has seen,
// it waits a little for news.
func (t *Tracker) Progress(ctx context.Context, v roster.View, sender roster.Member, id uint64, seen string) (wire.Progress, error) {
	question, err := t.Store.Message(id)
	if question.From.ID != sender.ID || question.Channel != "" {
		return wire.Progress{}, mail.NotYours(err, "message")
	}
	listener := t.Events.Listen(func(e events.Event) bool {
		return e.Agent == question.To[0].ID && (e.Message == id || e.Message == 0)
	})
	defer listener.Close()
	defer t.Roster.Follow()()
	waiting, stop := context.WithTimeout(ctx, progressWait)
	defer stop()
	for {
		progress, err := t.progressOf(t.Roster.Latest(v), question)
		if err != nil || progress.Reply != nil {
			t.waits.end(id)
			return progress, err
		}
		if progress.Step() != seen {
			return progress, nil
		}
		if !listener.Wait(waiting, 0) {
			if ctx.Err() != nil {
				t.waits.end(id)
			}
			return progress, nil
		}
	}
}

func (t *Tracker) progressOf(v roster.View, question store.Message) (wire.Progress, error) {
	to := question.To[0]
	delivery, err := t.Store.Delivery(to.ID, question.ID)
	if err != nil {
		return wire.Progress{}, mail.NotYours(err, "message")
	}
	progress := wire.Progress{State: stateOf(v, question, to, delivery)}
	if progress.State == wire.Replied {
		reply, err := t.Store.Message(delivery.Reply)
		progress.Reply = new(t.Store.Present(reply))
		return progress, err
	}
	if delivery.There.Failed() {
		return progress, neverArrives(to, delivery.There)
	}
	recipient, err := v.WithID(to.ID, to.Name)
	if err != nil && progress.State != wire.Kept {
		return progress, endedWithoutReply(recipient, to, delivery)
	}
	read := t.waits.renew(question.ID, to.ID, !delivery.Unread)
	switch {
	case progress.State == wire.Held && to.Link() != "":
		progress.Notice = heldThere(to, delivery.There)
	case progress.State == wire.Held:
		progress.Notice = v.Notice(recipient)
	case recipient.Status == tool.Waiting:
		progress.Stall = wire.AtPrompt
	case progress.State == wire.Read && recipient.Status == tool.Idle && time.Since(read) > turnGrace:
		progress.Stall = wire.TurnEnded
	}
	return progress, nil
}

func endedWithoutReply(recipient roster.Member, to store.Recipient, delivery store.Delivery) error {
	recipient.Party = to.Party
	ended := roster.HasEnded(recipient)
	if delivery.Unread {
		ended.Message += " with the message unread"
	} else {
		ended.Message += " after reading the message, without a reply"
	}
	return ended
}
