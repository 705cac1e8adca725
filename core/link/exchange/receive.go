package exchange

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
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
	// maxAge keeps the age that a message claims from making a date that cannot be stored.
	maxAge = 10 * 365 * 24 * time.Hour
	// maxHeld is how many messages of one link may wait for approval.
	maxHeld = 100
)

var errCancelled = errors.New("its sender cancelled it while it was being fetched")

// rejection is the error for an incoming message that is refused for good, with the reason to report.
type rejection api.Reason

func (t rejection) Error() string { return api.Reason(t).Clause() }

// takeMessage stores a message unless it is a duplicate, or has arrived before its predecessor.
func (c *connection) takeMessage(incoming transport.Message) error {
	select {
	case <-c.protocolAgreed:
	case <-c.ctx.Done():
		return c.ctx.Err()
	}
	_, err := c.Store.Incoming(c.name, incoming.Ref)
	if err == nil {
		c.reports.ask(incoming.Ref, store.ReportedState{}) // its state report may have been lost
	}
	if !isNotFound(err) {
		return err
	}
	if incoming.After != "" {
		if _, err := c.Store.Incoming(c.name, incoming.After); err != nil {
			return nil // the sender queues both again
		}
	}
	if err := c.messageRate.Wait(c.ctx); err != nil {
		return err
	}
	origin := store.Origin{Link: c.name, Ref: incoming.Ref, Written: time.Now().Add(-min(max(incoming.Age, 0), maxAge)).UTC()}
	c.lastIncoming.Store(time.Now().Unix())
	return c.retryUntilStored(func() error {
		err := c.admit(incoming, origin)
		if errors.Is(err, transport.ErrMissing) || errors.Is(err, errCancelled) {
			return nil // the sender queues it again, if it still wants to
		}
		if reason, isFinal := reasonFor(err); isFinal {
			err = c.Store.RefuseIncoming(origin, api.Refused, reason)
		}
		if err == nil {
			c.reports.ask(incoming.Ref, store.ReportedState{})
		}
		return err
	})
}

// retryUntilStored repeats a write that fails, as on a full disk, until it succeeds. Meanwhile
// both ends show the link as down.
func (c *connection) retryUntilStored(write func() error) error {
	for pause := minRetry; ; pause = min(2*pause, maxRetry) {
		err := write()
		if c.ctx.Err() != nil {
			return context.Cause(c.ctx)
		}
		if err == nil && pause == minRetry {
			return c.clearServerFull()
		}
		if err == nil {
			c.storeFailure.Store(nil)
		} else {
			c.storeFailure.Store(&err)
		}
		c.cardChanges.Wake()
		if stateErr := c.updateState(); stateErr != nil || err == nil {
			return stateErr
		}
		roster.Sleep(c.ctx, pause)
	}
}

func reasonFor(err error) (_ api.Reason, isFinal bool) {
	if reason, ok := errors.AsType[rejection](err); ok {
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

// admit applies the link's terms to an incoming message, and stores it for its recipient or for a
// person to approve. The other machine is not trusted, so admit checks each claim that it can.
func (c *connection) admit(incoming transport.Message, origin store.Origin) (err error) {
	claimed, ok := linkedAgent(c.name, incoming.From, incoming.FromKind)
	if !ok {
		return rejection(api.Malformed)
	}
	if len(incoming.Files) > api.MaxFiles {
		return rejection(api.TooLarge)
	}
	v, recipient, err := c.recipientOf(incoming)
	if err != nil {
		return err
	}
	m := store.Message{Chain: max(incoming.Chain, 0), Later: incoming.Later, Ask: incoming.Ask, Rights: incoming.Rights.Known(), Origin: &origin}
	m.Waits, m.Automatic = incoming.Waits, incoming.Automatic
	m.FYI = incoming.FYI && !m.WantsAnswer()
	if incoming.FromKind == api.Person {
		m.Rights = api.Free
	}
	if incoming.Progress {
		m.Purpose = api.PurposeProgress
	}
	if m.ReplyTo, err = c.matchQuestion(incoming, claimed, recipient); err != nil {
		return err
	}
	origin.SentTo = fmt.Sprintf("%.12s", incoming.To.ID)
	if origin.Needs, err = c.levelNeeded(m, claimed, recipient); err != nil {
		return err
	}
	if !c.config().Accept.Covers(origin.Needs) {
		if err := c.checkRoomToHold(); err != nil {
			return err
		}
	}
	defer func() {
		if err != nil {
			c.Store.Discard(m.Files...)
		}
	}()
	if err := c.fetchContent(&m, incoming); err != nil {
		return err
	}
	c.admitting.Lock()
	defer c.admitting.Unlock()
	if _, err := c.Store.Incoming(c.name, incoming.Ref); !isNotFound(err) {
		return cmp.Or(err, errCancelled)
	}
	if !c.shares(&recipient) { // the files may have taken long to come, and the terms have changed
		return rejection(api.NoRecipient)
	}
	sender, err := c.remember(claimed)
	if err != nil {
		return err
	}
	accept := c.config().Accept
	origin.Trusted = accept == api.AcceptAll
	if !accept.Covers(origin.Needs) {
		return c.Mail.ReceiveHeld(v, m, sender, recipient)
	}
	m.Passes = map[string]store.Pass{recipient.ID: store.Pass(incoming.Pass).Known()}
	return c.Mail.Receive(v, m, sender, recipient)
}

// levelNeeded returns the lowest level of the link at which a message may reach its recipient unapproved.
func (c *connection) levelNeeded(m store.Message, sender, recipient roster.Agent) (api.Accept, error) {
	if !recipient.IsSession() {
		return "", nil
	}
	limit, err := c.Store.LoopLimit()
	if err != nil {
		return "", err
	}
	if isInvited, err := c.Store.IsInvited(m, sender.ID, recipient.ID, limit); !isInvited {
		return api.AcceptAll, err
	}
	return api.AcceptReplies, nil
}

func (c *connection) checkRoomToHold() error {
	waiting, err := c.heldOver(c.name)
	if len(slices.DeleteFunc(waiting, func(held store.Held) bool { return !held.ByLink })) >= maxHeld {
		return rejection(api.TooManyHeld)
	}
	return err
}

// recipientOf finds an agent of this machine whom the link may reach. A name counts only when the
// id is unknown, as after a rebuild, and never for an answer.
func (c *connection) recipientOf(incoming transport.Message) (roster.View, roster.Agent, error) {
	v, err := c.Roster.Look()
	if err != nil {
		return v, roster.Agent{}, err
	}
	found := v.ByID(incoming.To.ID)
	if found == nil && incoming.ReplyTo == "" && link.IsName(incoming.To.Name) {
		if named, err := v.Named(incoming.To.Name); err == nil {
			found = &named
		}
		if found == nil || !c.shares(found) {
			return v, roster.Agent{}, rejection(api.AwaitsName)
		}
	}
	if found == nil || !c.shares(found) {
		return v, roster.Agent{}, rejection(api.NoRecipient)
	}
	return v, *found, nil
}

func (c *connection) fetchContent(m *store.Message, incoming transport.Message) (err error) {
	if m.Text, err = c.conn.Text(incoming); err != nil {
		return c.fetchFailed(err)
	}
	if !utf8.ValidString(m.Text) || strings.TrimSpace(m.Text) == "" && len(incoming.Files) == 0 {
		return rejection(api.Malformed)
	}
	size := len(m.Text)
	for i, name := range incoming.Files {
		content, err := c.conn.File(incoming, i)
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
	return c.byteRate.WaitN(c.ctx, size)
}

// fetchFailed ends the connection if the fault is not the message's.
func (c *connection) fetchFailed(err error) error {
	if !errors.Is(err, transport.ErrMissing) && !errors.Is(err, transport.ErrTooLarge) {
		c.conn.Fail(err)
	}
	return err
}
