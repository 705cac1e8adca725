package mail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
)

const (
	updateTimeout = api.Heartbeat

	// turnGrace keeps a status from just before a session read a message from counting as the end of its turn.
	turnGrace = 2 * time.Second
)

// AwaitUpdate is the long poll behind `relay send --wait`. It returns the state of a direct message as
// soon as that differs from seen, which is the sender's last StateUpdate.Step, or after updateTimeout.
func (t *Tracker) AwaitUpdate(ctx context.Context, v roster.View, sender roster.Agent, id uint64, seen string) (api.StateUpdate, error) {
	question, err := t.Store.Message(id)
	if question.From.ID != sender.ID || question.Channel != "" {
		return api.StateUpdate{}, notYours(err, "message")
	}
	recipient := question.To[0].ID
	listener := t.Store.Events.Listen(func(e store.Event) bool { return e.Message == id || e.Agent == recipient && e.Message == 0 })
	defer listener.Close()
	defer t.Roster.Follow()()
	waiting, stop := context.WithTimeout(ctx, updateTimeout)
	defer stop()
	var first *api.StateUpdate
	for {
		update, err := t.updateOf(t.Roster.Latest(v), question)
		if err != nil || update.Reply != nil {
			t.endWait(question)
			return update, err
		}
		first = cmp.Or(first, &update)
		if update.Step() != seen || update.ReportID() != first.ReportID() {
			return update, nil
		}
		if !listener.Wait(waiting, 0) {
			if ctx.Err() != nil {
				t.endWait(question)
			}
			return update, nil
		}
	}
}

func (t *Tracker) endWait(question store.Message) {
	t.waits.end(question.ID)
	t.Store.Events.Publish(store.Advanced, question.To[0].ID, question.ID)
}

func (t *Tracker) updateOf(v roster.View, question store.Message) (api.StateUpdate, error) {
	to := question.To[0]
	delivery, err := t.Store.Delivery(to.ID, question.ID)
	// It may have passed to a role's next holder, or have been approved and kept for one.
	if errors.Is(err, store.ErrNotFound) || delivery.Pass == store.Approved && !question.Later {
		if now, err := t.Store.Message(question.ID); err == nil && (now.To[0] != to || now.Later != question.Later) {
			return t.updateOf(t.Roster.Latest(v), now)
		}
	}
	if err != nil {
		return api.StateUpdate{}, notYours(err, "message")
	}
	update := api.StateUpdate{State: stateOf(v, question, to, delivery), Partly: partlyRead(delivery)}
	if update.State == api.Replied {
		reply, err := t.Store.Message(delivery.Reply)
		update.Reply = new(t.Store.Present(reply))
		return update, err
	}
	if delivery.There.Failed() {
		return update, refuseUndeliverable(to, delivery.There)
	}
	if delivery.Unanswered {
		return update, problem.Refuse(http.StatusConflict, "unanswered", "Look in that session's window, or ask again. A later reply goes to `relay inbox`.",
			"@%s has read %s and ended its turn without replying, and will not be reminded again", v.NameOf(to.Identity), cmp.Or(update.Partly, "the message"))
	}
	recipient, err := v.LiveByID(to.ID, to.Name)
	if err != nil && update.State != api.Kept && !delivery.Held {
		return update, endedWithoutReply(v, recipient, to, delivery)
	}
	update.Report = t.latestReport(v, question, delivery)
	read, isNew := t.waits.renew(delivery)
	if isNew {
		t.Store.Events.Publish(store.Advanced, to.ID, question.ID)
	}
	open, err := t.Store.OpenQuestions()
	if err != nil {
		return update, err
	}
	justReceived, err := t.Store.Recent(to.ID, time.Now().Add(-turnGrace))
	if err != nil {
		return update, err
	}
	reason := reasonOf(v, &recipient, delivery, open)
	turnMayBegin := time.Since(read) <= turnGrace || len(justReceived) > 0
	isPremature := turnMayBegin && (reason == api.TurnEnded || reason == api.AwaitsOthers)
	if reason == api.TurnEnded && t.getsNoNotice(delivery) { // its reply may await approval
		reason = ""
	}
	stateSaysAll := reason == api.RecipientEnded || reason == api.NotWoken && !v.CannotBeWoken(recipient)
	if reason != "" && !stateSaysAll && !isPremature {
		update.Reason = reason
		update.Notice = t.explain(v, delivery, reason, open)
	}
	return update, nil
}

// latestReport returns the recipient's latest progress report, unless it is held for the asker.
func (t *Tracker) latestReport(v roster.View, question store.Message, delivery store.Delivery) *api.Message {
	report, err := t.Store.Message(delivery.Progress)
	asker := v.ByID(question.From.ID)
	if err != nil || asker == nil || len(t.Gate.visible(*asker, []store.Message{report})) == 0 {
		return nil
	}
	return new(t.Store.Present(report))
}

func endedWithoutReply(v roster.View, recipient roster.Agent, to store.Recipient, delivery store.Delivery) error {
	recipient.Identity = to.Identity
	ended := v.RefuseEnded(recipient)
	if delivery.Unread {
		ended.Cause = fmt.Errorf("%w with the message unread", ended.Cause)
	} else {
		ended.Cause = fmt.Errorf("%w after reading %s, without a reply", ended.Cause, cmp.Or(partlyRead(delivery), "the message"))
	}
	return ended
}

// waitExpiry is how long a wait lasts unless it is renewed. It is longer than the time between two
// requests of a waiting client.
const waitExpiry = 2 * updateTimeout

// waits holds the questions whose senders wait for a reply.
type waits struct {
	mu   sync.Mutex
	open map[uint64]wait // by the question's id
}

type wait struct {
	question store.Delivery
	renewed  time.Time
	read     time.Time // when the question was first seen to be read
}

// renew notes that a question is still awaited. It returns when the question was first seen to
// be read, and whether the wait is a new one.
func (w *waits) renew(question store.Delivery) (read time.Time, isNew bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.open == nil {
		w.open = map[uint64]wait{}
	}
	before, known := w.open[question.ID]
	renewed := wait{question, time.Now(), before.read}
	if !question.Unread && renewed.read.IsZero() {
		renewed.read = renewed.renewed
	}
	w.open[question.ID] = renewed
	return renewed.read, !known
}

func (w *waits) end(id uint64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.open, id)
}

func (w *waits) current() (questions []store.Delivery) {
	w.mu.Lock()
	defer w.mu.Unlock()
	maps.DeleteFunc(w.open, func(_ uint64, one wait) bool { return time.Since(one.renewed) > waitExpiry })
	for _, id := range slices.Sorted(maps.Keys(w.open)) {
		questions = append(questions, w.open[id].question)
	}
	return questions
}

// awaited returns the questions to an agent whose senders wait for the reply, oldest first.
func (t *Tracker) awaited(recipient string) (questions []store.Delivery) {
	for _, question := range t.waits.current() {
		if question.To == recipient {
			questions = append(questions, question)
		}
	}
	return questions
}
