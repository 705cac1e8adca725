package mail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
)

const (
	progressWait = api.Heartbeat

	// turnGrace keeps a status from just before a session read a message from counting as the end of its turn.
	turnGrace = 2 * time.Second
)

// AwaitUpdate says how far a direct message has come. If that is the step that the sender has seen,
// it waits a little for news.
func (t *Tracker) AwaitUpdate(ctx context.Context, v roster.View, sender roster.Agent, id uint64, seen string) (api.WaitUpdate, error) {
	question, err := t.Store.Message(id)
	if question.From.ID != sender.ID || question.Channel != "" {
		return api.WaitUpdate{}, NotYours(err, "message")
	}
	recipient := question.To[0].ID
	listener := t.Store.Events.Listen(func(e store.Event) bool { return e.Message == id || e.Agent == recipient && e.Message == 0 })
	defer listener.Close()
	defer t.Roster.Follow()()
	waiting, stop := context.WithTimeout(ctx, progressWait)
	defer stop()
	var first *api.WaitUpdate
	for {
		progress, err := t.updateOf(t.Roster.Latest(v), question)
		if err != nil || progress.Reply != nil {
			t.endWait(question)
			return progress, err
		}
		first = cmp.Or(first, &progress)
		if progress.Step() != seen || progress.ReportID() != first.ReportID() {
			return progress, nil
		}
		if !listener.Wait(waiting, 0) {
			if ctx.Err() != nil {
				t.endWait(question)
			}
			return progress, nil
		}
	}
}

func (t *Tracker) endWait(question store.Message) {
	t.waits.end(question.ID)
	t.Store.Events.Publish(store.Advanced, question.To[0].ID, question.ID)
}

func (t *Tracker) updateOf(v roster.View, question store.Message) (api.WaitUpdate, error) {
	to := question.To[0]
	delivery, err := t.Store.Delivery(to.ID, question.ID)
	// It may have passed to a role's next holder, or have been approved and kept for one.
	if errors.Is(err, store.ErrNotFound) || delivery.Pass == store.Approved && !question.Later {
		if now, err := t.Store.Message(question.ID); err == nil && (now.To[0] != to || now.Later != question.Later) {
			return t.updateOf(t.Roster.Latest(v), now)
		}
	}
	if err != nil {
		return api.WaitUpdate{}, NotYours(err, "message")
	}
	progress := api.WaitUpdate{State: stateOf(v, question, to, delivery), Partly: partly(delivery)}
	if progress.State == api.Replied {
		reply, err := t.Store.Message(delivery.Reply)
		progress.Reply = new(t.Store.Present(reply))
		return progress, err
	}
	if delivery.There.Failed() {
		return progress, neverArrives(to, delivery.There)
	}
	recipient, err := v.WithID(to.ID, to.Name)
	if err != nil && progress.State != api.Kept && !delivery.Held {
		return progress, endedWithoutReply(v, recipient, to, delivery)
	}
	progress.Report = t.latestReport(v, question, delivery)
	ask := delivery
	read, isNew := t.waits.renew(ask)
	if isNew {
		t.Store.Events.Publish(store.Advanced, to.ID, question.ID)
	}
	open, err := t.Store.Asks()
	if err != nil {
		return progress, err
	}
	justReceived, err := t.Store.Recent(to.ID, time.Now().Add(-turnGrace))
	if err != nil {
		return progress, err
	}
	stall := waitReasonOf(v, &recipient, delivery, open)
	turnMayBegin := time.Since(read) <= turnGrace || len(justReceived) > 0
	isPremature := turnMayBegin && (stall == api.TurnEnded || stall == api.AwaitsOthers)
	if stall == api.TurnEnded && t.getsNoNotice(ask) { // its reply may await approval
		stall = ""
	}
	stateSaysAll := stall == api.RecipientEnded || stall == api.NotWoken && !v.CannotBeWoken(recipient)
	if stall != "" && !stateSaysAll && !isPremature {
		progress.Reason = stall
		progress.Notice = t.explain(v, ask, stall, open)
	}
	return progress, nil
}

// latestReport returns the recipient's latest progress report, unless it is held for the asker.
func (t *Tracker) latestReport(v roster.View, question store.Message, delivery store.Delivery) *api.Message {
	report, err := t.Store.Message(delivery.Progress)
	asker := v.ByID(question.From.ID)
	if err != nil || asker == nil || len(t.Gate.Visible(*asker, []store.Message{report})) == 0 {
		return nil
	}
	return new(t.Store.Present(report))
}

func endedWithoutReply(v roster.View, recipient roster.Agent, to store.Recipient, delivery store.Delivery) error {
	recipient.Identity = to.Identity
	ended := v.HasEnded(recipient)
	if delivery.Unread {
		ended.Cause = fmt.Errorf("%w with the message unread", ended.Cause)
	} else {
		ended.Cause = fmt.Errorf("%w after reading %s, without a reply", ended.Cause, cmp.Or(partly(delivery), "the message"))
	}
	return ended
}
