package exchange

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
)

const (
	// maxAge keeps the age that a letter claims from making a date that cannot be stored.
	maxAge = 10 * 365 * 24 * time.Hour
	// maxHeld is how many messages of one link may wait for approval.
	maxHeld = 100
)

// turnedAway is why a letter will never be let in.
type turnedAway api.Reason

func (t turnedAway) Error() string { return api.Reason(t).Words() }

// takeLetter stores a letter unless it has come before, or ahead of its turn.
func (c *connection) takeLetter(letter transport.Message) error {
	select {
	case <-c.agreed:
	case <-c.ctx.Done():
		return c.ctx.Err()
	}
	_, err := c.Store.Incoming(c.name, letter.Ref)
	if err == nil {
		c.reports.ask(letter.Ref, store.ReportedState{}) // its receipt may have been lost
	}
	if !isNotFound(err) {
		return err
	}
	if letter.After != "" {
		if _, err := c.Store.Incoming(c.name, letter.After); err != nil {
			return nil // the sender posts both again
		}
	}
	if err := c.letterPace.Wait(c.ctx); err != nil {
		return err
	}
	origin := store.Origin{Link: c.name, Ref: letter.Ref, Written: time.Now().Add(-min(max(letter.Age, 0), maxAge)).UTC()}
	c.lastArrival.Store(time.Now().Unix())
	return c.untilStored(func() error {
		err := c.admit(letter, origin)
		if errors.Is(err, transport.ErrMissing) {
			return nil // the sender posts it again
		}
		if reason, isFinal := reasonFor(err); isFinal {
			err = c.Store.TurnAway(origin, api.Refused, reason)
		}
		if err == nil {
			c.reports.ask(letter.Ref, store.ReportedState{})
		}
		return err
	})
}

// untilStored repeats a write that fails, as on a full disk, and meanwhile has both ends say so.
func (c *connection) untilStored(write func() error) error {
	for pause := minRetry; ; pause = min(2*pause, maxRetry) {
		err := write()
		if c.ctx.Err() != nil {
			return context.Cause(c.ctx)
		}
		if err == nil && pause == minRetry {
			return c.foundRoom()
		}
		if err == nil {
			c.full.Store(nil)
		} else {
			c.full.Store(&err)
		}
		c.cardNews.Wake()
		if reviewErr := c.review(); reviewErr != nil || err == nil {
			return reviewErr
		}
		roster.Sleep(c.ctx, pause)
	}
}

func reasonFor(err error) (_ api.Reason, isFinal bool) {
	if reason, ok := errors.AsType[turnedAway](err); ok {
		return api.Reason(reason), true
	}
	if errors.Is(err, transport.ErrTooLarge) {
		return api.TooLarge, true
	}
	refused, ok := problem.AsRefusal(err)
	if ok && refused.Status == http.StatusTooManyRequests {
		return api.TooManyInARow, true
	}
	return api.ForSetting, ok
}

// admit stores a letter for its recipient, or for a person to approve. Nothing in it is believed
// that this machine can check.
func (c *connection) admit(letter transport.Message, origin store.Origin) (err error) {
	claimed, ok := linked(c.name, letter.From, letter.FromKind)
	if !ok {
		return turnedAway(api.Malformed)
	}
	if len(letter.Files) > api.MaxFiles {
		return turnedAway(api.TooLarge)
	}
	v, recipient, err := c.recipientOf(letter)
	if err != nil {
		return err
	}
	m := store.Message{Chain: max(letter.Chain, 0), Later: letter.Later, Ask: letter.Ask, Rights: letter.Rights.Known(), Origin: &origin}
	if letter.FromKind == api.Person {
		m.Rights = api.Free
	}
	if letter.Progress {
		m.Purpose = api.PurposeProgress
	}
	answers := c.tieToQuestion(&m, letter, claimed, recipient)
	accept := c.record().Accept
	mayPass := !recipient.IsSession() || accept == api.AcceptAll || accept == api.AcceptReplies && answers
	origin.Trusted = accept == api.AcceptAll
	if !mayPass {
		if err := c.checkRoomToHold(); err != nil {
			return err
		}
	}
	defer func() {
		if err != nil {
			c.Store.Discard(m.Files...)
		}
	}()
	if err := c.fetchContent(&m, letter); err != nil {
		return err
	}
	c.admitting.Lock()
	defer c.admitting.Unlock()
	if !c.shares(&recipient) { // the files may have taken long to come
		return turnedAway(api.NoRecipient)
	}
	sender, err := c.Roster.MeetLinked(claimed)
	if err != nil {
		return err
	}
	if !mayPass {
		return c.Mail.ReceiveHeld(v, m, sender, recipient)
	}
	m.Passes = map[string]store.Pass{recipient.ID: store.Pass(letter.Pass).Known()}
	return c.Mail.Receive(v, m, sender, recipient)
}

func (c *connection) checkRoomToHold() error {
	waiting, err := c.heldOver(c.name)
	if len(slices.DeleteFunc(waiting, func(held store.Held) bool { return !held.ByLink })) >= maxHeld {
		return turnedAway(api.TooManyHeld)
	}
	return err
}

// recipientOf finds an agent of this machine whom the link may reach. A name counts only when the
// id is unknown, as after a rebuild, and never for an answer.
func (c *connection) recipientOf(letter transport.Message) (roster.View, roster.Agent, error) {
	v, err := c.Roster.Look()
	if err != nil {
		return v, roster.Agent{}, err
	}
	found := v.ByID(letter.To.ID)
	if found == nil && letter.ReplyTo == "" && link.IsName(letter.To.Name) {
		if named, err := v.Named(letter.To.Name); err == nil {
			found = &named
		}
	}
	if found == nil || !c.shares(found) {
		return v, roster.Agent{}, turnedAway(api.NoRecipient)
	}
	return v, *found, nil
}

// tieToQuestion makes a message a reply if its recipient did write the question to its sender.
// It reports whether the message is the one answer that the question is owed.
func (c *connection) tieToQuestion(m *store.Message, letter transport.Message, sender, recipient roster.Agent) (answers bool) {
	if !transport.IsID(letter.ReplyTo) {
		return false
	}
	question, err := c.Store.ByRef(letter.ReplyTo)
	asked, wasAsked := question.Recipient(sender.ID)
	if err != nil || !wasAsked || asked.Ref != letter.ReplyTo || question.From.ID != recipient.ID {
		return false
	}
	m.ReplyTo = question.ID
	delivery, err := c.Store.Delivery(sender.ID, question.ID)
	return err == nil && delivery.Reply == 0 && !letter.Progress
}

func (c *connection) fetchContent(m *store.Message, letter transport.Message) (err error) {
	if m.Text, err = c.channel.Text(letter); err != nil {
		return c.fetchFailed(err)
	}
	if !utf8.ValidString(m.Text) || strings.TrimSpace(m.Text) == "" && len(letter.Files) == 0 {
		return turnedAway(api.Malformed)
	}
	size := len(m.Text)
	for i, name := range letter.Files {
		content, err := c.channel.File(letter, i)
		if err != nil {
			return c.fetchFailed(err)
		}
		file, err := c.Store.SaveFile(name, bytes.NewReader(content))
		if err != nil {
			return err
		}
		m.Files = append(m.Files, file)
		size += len(content)
	}
	return c.bytePace.WaitN(c.ctx, size)
}

// fetchFailed ends the connection if the fault is not the letter's.
func (c *connection) fetchFailed(err error) error {
	if !errors.Is(err, transport.ErrMissing) && !errors.Is(err, transport.ErrTooLarge) {
		c.channel.Fail(err)
	}
	return err
}
