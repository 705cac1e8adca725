package mail

import (
	"context"
	"errors"
	"fmt"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
)

// confirmTimeout bounds the wait for another machine, and is within a client's own timeout.
const confirmTimeout = 7 * time.Second

// codeCancelled is not "cancelled", which is the code of a command that was interrupted.
const codeCancelled = "message_cancelled"

// Cancel withdraws a message from those who have not read it, and closes its question. A person may
// cancel any message, and a session only its own.
func (o *Office) Cancel(ctx context.Context, v roster.View, caller roster.Agent, id uint64) (api.Cancellation, error) {
	m, err := o.Store.Message(id)
	if err != nil || caller.IsSession() && m.From.ID != caller.ID {
		return api.Cancellation{}, noSuchMessage(err, caller, id)
	}
	listener := o.Store.Events.Listen(func(e store.Event) bool { return e.Message == id })
	defer listener.Close()
	wasOpen, err := o.Store.Cancel(id, noticeOfCancel(v, caller, m))
	if err != nil {
		return api.Cancellation{}, err
	}
	ctx, stop := context.WithTimeout(ctx, confirmTimeout)
	defer stop()
	for {
		result, isComing, err := o.cancellationOf(o.Roster.Latest(v), id)
		result.Closed = wasOpen
		if err != nil || !isComing || ctx.Err() != nil {
			return result, err
		}
		listener.Wait(ctx, roster.Tick) // a link that goes down gives no event
	}
}

// cancellationOf says what is known of a cancelled message, and whether a link may be about to bring more.
func (o *Office) cancellationOf(v roster.View, id uint64) (_ api.Cancellation, isComing bool, _ error) {
	m, err := o.Store.Message(id)
	if err != nil {
		return api.Cancellation{}, false, err
	}
	summary, err := o.Outcomes.StateOf(v, m)
	result := api.Cancellation{ID: id, States: summary.ByRecipient, Channel: m.Channel}
	for _, to := range m.To {
		if delivery, _ := o.Store.Delivery(to.ID, id); delivery.Unread && delivery.Reply == 0 {
			result.Unconfirmed = append(result.Unconfirmed, v.NameOf(to.Identity))
			link, _ := o.Links.Find(to.Link())
			isComing = isComing || link.State == api.LinkUp || link.State == api.LinkConnecting
		}
	}
	return result, isComing, err
}

// CancelQuestionsOfSessions cancels those of some messages that are open questions of running sessions.
// It is for messages that a person is about to delete, whose askers would otherwise never hear more.
func (o *Office) CancelQuestionsOfSessions(v roster.View, person roster.Agent, ids store.IDSet) error {
	open, err := o.Store.OpenQuestions()
	for _, question := range open {
		m := store.Message{ID: question.ID, From: store.Identity{ID: question.From}, Chain: question.Chain}
		if notice := noticeOfCancel(v, person, m); notice != nil && ids.Has(question.ID) {
			_, cancelErr := o.Store.Cancel(question.ID, notice)
			err = errors.Join(err, cancelErr)
		}
	}
	return err
}

// noticeOfCancel tells a session that a person has closed its question, or it would wait for ever.
func noticeOfCancel(v roster.View, caller roster.Agent, m store.Message) *store.Message {
	asker := v.ByID(m.From.ID)
	if asker == nil || asker.ID == caller.ID || !asker.IsSession() || !asker.Live || asker.Link() != "" {
		return nil
	}
	notice := store.NewNotice(fmt.Sprintf("No answer to message %d: your user cancelled it. Do not send it again unless they ask you to.", m.ID), asker.AsRecipient())
	notice.Chain = m.Chain
	return &notice
}
