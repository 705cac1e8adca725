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

// Sent returns a receipt for a direct message, so that its sender can wait for the replies.
func (t *Tracker) Sent(v roster.View, sender roster.Agent, id uint64) (api.Receipt, error) {
	question, err := t.ownQuestion(v, sender, id)
	receipt := api.Receipt{ID: id, From: sender.Name}
	for _, to := range question.To {
		receipt.To = append(receipt.To, v.NameOf(to.Identity))
	}
	return receipt, err
}

// KeepOpen keeps a question open after its sender has stopped waiting.
func (t *Tracker) KeepOpen(v roster.View, sender roster.Agent, id uint64) error {
	if _, err := t.ownQuestion(v, sender, id); err != nil {
		return err
	}
	return t.Store.KeepOpen(id)
}

// ownQuestion returns a direct message that an agent sent.
func (t *Tracker) ownQuestion(v roster.View, sender roster.Agent, id uint64) (store.Message, error) {
	question, err := t.Store.Message(id)
	switch {
	case err != nil || sender.IsSession() && question.From.ID != sender.ID:
		return store.Message{}, noSuchMessage(err, sender, id)
	case question.From.ID != sender.ID:
		hint := fmt.Sprintf("`relay show %d` prints it with its replies.", id)
		if v.IsPerson(question.From.ID) {
			hint = fmt.Sprintf("Add `--as %s`.", v.NameOf(question.From))
		}
		return store.Message{}, problem.Refuse(http.StatusNotFound, "not_found", hint, "you did not send message %d: @%s did", id, v.NameOf(question.From))
	case question.Channel != "":
		return store.Message{}, problem.Refuse(http.StatusNotFound, "not_found", fmt.Sprintf("`relay show %d` prints it with its thread.", id),
			"message %d is a post, and only a direct message has a reply to wait for", id)
	}
	return question, nil
}

// AwaitUpdate is the long poll behind `relay send --wait` and `relay wait`. It returns the state of a direct
// message with the recipient at a position in its receipt, as soon as that differs from seen, which is
// the sender's last StateUpdate.Step, or after updateTimeout.
func (t *Tracker) AwaitUpdate(ctx context.Context, v roster.View, sender roster.Agent, id, position uint64, seen string) (api.StateUpdate, error) {
	question, err := t.ownQuestion(v, sender, id)
	if err != nil {
		return api.StateUpdate{}, err
	}
	if position >= uint64(len(question.To)) {
		return api.StateUpdate{}, problem.BadRequest("message %d has %d recipients", id, len(question.To))
	}
	recipient := question.To[position].ID
	listener := t.Store.Events.Listen(func(e store.Event) bool { return e.Message == id || e.Agent == recipient && e.Message == 0 })
	defer listener.Close()
	defer t.Roster.Follow()()
	waiting, stop := context.WithTimeout(ctx, updateTimeout)
	defer stop()
	var first *api.StateUpdate
	for {
		update, err := t.updateOf(t.Roster.Latest(v), question, position)
		if err != nil || update.Reply != nil {
			t.endWait(store.DeliveryKey{To: recipient, ID: id})
			return update, err
		}
		first = cmp.Or(first, &update)
		if update.Step() != seen || update.ReportID() != first.ReportID() || update.Notice != first.Notice {
			return update, nil
		}
		if !listener.Wait(waiting, 0) {
			if ctx.Err() != nil {
				t.endWait(store.DeliveryKey{To: recipient, ID: id})
			}
			return update, nil
		}
	}
}

func (t *Tracker) endWait(question store.DeliveryKey) {
	t.waits.end(question)
	t.Store.Events.Publish(store.Advanced, question.To, question.ID)
}

func (t *Tracker) updateOf(v roster.View, question store.Message, position uint64) (api.StateUpdate, error) {
	to := question.To[position]
	delivery, err := t.Store.Delivery(to.ID, question.ID)
	// It may have passed to a role's next holder, or have been approved and kept for one.
	if errors.Is(err, store.ErrNotFound) || delivery.Pass == store.Approved && !question.Later {
		if now, err := t.Store.Message(question.ID); err == nil && (now.To[position] != to || now.Later != question.Later) {
			t.waits.end(store.DeliveryKey{To: to.ID, ID: question.ID})
			return t.updateOf(t.Roster.Latest(v), now, position)
		}
	}
	if err != nil {
		return api.StateUpdate{}, explainDeleted(err, "message", question.ID)
	}
	update := api.StateUpdate{State: stateOf(v, question, to, delivery), Partly: partlyRead(delivery)}
	if update.State == api.Replied {
		reply, err := t.Store.Message(delivery.Reply)
		if err != nil {
			return update, explainDeleted(err, "the reply to message", question.ID)
		}
		if isShown, err := t.show(question.From.ID, reply); isShown || err != nil {
			update.Reply = new(t.Store.Present(reply))
			return update, err
		}
		update.State = api.Read // the reply has just been cancelled
	}
	if delivery.There.Failed() {
		_ = t.Store.MarkTold(nil, delivery) // at worst a notice says it again
		return update, refuseUndeliverable(to, delivery.There)
	}
	if delivery.Closed {
		return update, problem.Refuse(http.StatusGone, codeCancelled, "A reply that comes all the same goes to `relay inbox`.", "the question to @%s was cancelled", to.Name)
	}
	if delivery.Unanswered {
		return update, problem.Refuse(http.StatusConflict, "unanswered", "Look in that session's window, or ask again. A later reply goes to `relay inbox`.",
			"@%s has read %s and ended its turn without replying, and will not be reminded again", v.NameOf(to.Identity), cmp.Or(update.Partly, "the message"))
	}
	recipient, err := v.LiveByID(to.ID, to.Name)
	if err != nil && update.State != api.Kept && !delivery.Held {
		if link := to.Link(); link != "" {
			if _, exists := t.Links.Find(link); !exists {
				return update, problem.Refuse(http.StatusGone, "unknown_link", "See `relay links`.", "@%s can no longer answer, as the link has been removed", to.Name)
			}
		}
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
	if delivery.Held {
		if now, err := t.Store.Delivery(to.ID, question.ID); err == nil && !now.Held { // decided while it was being explained
			return t.updateOf(t.Roster.Latest(v), question, position)
		}
	}
	return update, nil
}

// explainDeleted turns a failure to find a message, which was stored a moment ago or once, into a refusal.
func explainDeleted(err error, what string, id uint64) error {
	if errors.Is(err, store.ErrNotFound) {
		return problem.Refuse(http.StatusGone, "deleted", "Ask again.", "%s %d has been deleted", what, id)
	}
	return err
}

// latestReport returns the recipient's latest progress report, unless it is held for the asker.
func (t *Tracker) latestReport(v roster.View, question store.Message, delivery store.Delivery) *api.Message {
	report, err := t.Store.Message(delivery.Progress)
	asker := v.ByID(question.From.ID)
	if err != nil || asker == nil || len(t.Gate.visible(*asker, []store.Message{report})) == 0 {
		return nil
	}
	if isShown, _ := t.show(asker.ID, report); !isShown {
		return nil
	}
	return new(t.Store.Present(report))
}

// show notes that a waiting sender is about to see a message, unless that message has been cancelled.
func (t *Tracker) show(asker string, m store.Message) (isShown bool, _ error) {
	delivery, err := t.Store.Delivery(asker, m.ID)
	if err != nil || delivery.Shown || !delivery.Unread || delivery.Held { // each write costs a sync
		return delivery.There.State != api.Cancelled, err
	}
	shown, err := t.Store.NoteShown([]string{asker}, m)
	return len(shown) > 0, err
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
	open map[store.DeliveryKey]wait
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
		w.open = map[store.DeliveryKey]wait{}
	}
	before, known := w.open[question.DeliveryKey]
	renewed := wait{question, time.Now(), before.read}
	if !question.Unread && renewed.read.IsZero() {
		renewed.read = renewed.renewed
	}
	w.open[question.DeliveryKey] = renewed
	return renewed.read, !known
}

func (w *waits) end(question store.DeliveryKey) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.open, question)
}

func (w *waits) current() (questions []store.Delivery) {
	w.mu.Lock()
	defer w.mu.Unlock()
	maps.DeleteFunc(w.open, func(_ store.DeliveryKey, one wait) bool { return time.Since(one.renewed) > waitExpiry })
	for _, one := range w.open {
		questions = append(questions, one.question)
	}
	slices.SortFunc(questions, func(a, b store.Delivery) int { return a.Compare(b.DeliveryKey) })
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
