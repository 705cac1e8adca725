// Package mail addresses and stores messages, and gives them to their readers. It knows no HTTP,
// and nothing of how a sender was recognised.
package mail

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
)

// ErrUnreached is in the chain of a refusal whose recipient could not be found or reached.
var ErrUnreached = errors.New("the recipient was not reached")

// Office takes messages in and gives them out.
type Office struct {
	Store    *store.Store
	Roster   *roster.Roster
	Gate     Gate
	Links    Links
	Outcomes *Tracker // knows which questions have a sender waiting

	sends   limiter
	tripped sync.Map // by session: the latest message that it had received when the loop limit stopped it
}

// Draft is a message as its sender wrote it: a post if it has a Channel, or else a direct message.
type Draft struct {
	Text  string
	Files []store.File
	Label string // see store.Message

	To      string // an address as it was typed, or several with commas between
	Ask     bool   // the sender wants an answer
	Purpose api.Purpose
	ReplyTo uint64
	Later   bool // keep it for a session's resume

	Channel string
	Thread  uint64
}

// Submit addresses a message and stores it. Its pointers are handed over afterwards.
func (o *Office) Submit(sender roster.Agent, draft Draft) (api.Receipt, error) {
	if strings.TrimSpace(draft.Text) == "" && len(draft.Files) == 0 {
		return api.Receipt{}, problem.BadRequest("the message is empty")
	}
	if draft.Ask && draft.Purpose == api.PurposeProgress {
		return api.Receipt{}, problem.BadRequest("a message either asks or reports progress")
	}
	rights := api.Free
	if sender.IsSession() {
		now, err := o.Roster.Afresh(sender)
		if err != nil {
			return api.Receipt{}, err
		}
		rights = now.Rights
	}
	e, err := o.address(sender, draft)
	if err != nil {
		return api.Receipt{}, err
	}
	e.Rights = rights
	return o.accept(e)
}

// Receive is Submit for a message from another machine, whose recipient the exchange has already
// found. The message is kept for a session that ended while it was on its way.
func (o *Office) Receive(v roster.View, m store.Message, sender, recipient roster.Agent) error {
	e, err := o.addressIncoming(v, m, sender, recipient)
	if err != nil {
		return err
	}
	_, err = o.accept(e)
	return err
}

// ReceiveHeld is Receive for a message that the link's terms hold for a person's approval.
func (o *Office) ReceiveHeld(v roster.View, m store.Message, sender, recipient roster.Agent) error {
	e, err := o.addressIncoming(v, m, sender, recipient)
	if err != nil {
		return err
	}
	notice, err := o.Gate.Notice(sender.ID, recipient)
	if err != nil {
		return err
	}
	e.Sent = time.Now().UTC()
	e.Chain = 0 // a person decides on it, which starts the count again
	return o.Store.AddHeld(&e.Message, notice)
}

// accept stores a message that has been addressed, if the limits allow it.
func (o *Office) accept(e *envelope) (_ api.Receipt, err error) {
	if err := o.checkChain(e); err != nil {
		return api.Receipt{}, err
	}
	if err := o.keep(e); err != nil {
		return api.Receipt{}, err
	}
	e.notices = append(o.screenRecipients(e), e.notices...)
	receipt := api.Receipt{ID: e.ID, From: e.sender.Name, To: []string{}, Notices: e.notices[:min(len(e.notices), maxNotices)]}
	for _, to := range e.To {
		receipt.To = append(receipt.To, to.Name)
	}
	return receipt, nil
}

// address scans for sessions again if a recipient was not found, or seems to have died.
func (o *Office) address(sender roster.Agent, draft Draft) (*envelope, error) {
	v, err := o.Roster.Look()
	if err != nil {
		return nil, err
	}
	isShared := func(link string) bool { return o.Links.Shares(sender, link) }
	v.MayName = isShared
	e, err := o.addressIn(v, sender, draft)
	if !e.unreached {
		return e, err
	}
	if v, err = o.Roster.LookAfresh(); err != nil {
		return nil, err
	}
	v.MayName = isShared
	e, err = o.addressIn(v, sender, draft)
	if err != nil && e.unreached {
		return nil, fmt.Errorf("%w: %w", ErrUnreached, err)
	}
	return e, err
}

// keep stores a message that has been addressed.
func (o *Office) keep(e *envelope) (err error) {
	e.Sent = time.Now().UTC()
	switch {
	case e.sender.IsSession():
		err = o.sends.allow(e.Message)
	case e.sender.Visitor:
		err = o.Roster.Edit(e.sender.ID, func(m *roster.Agent) { m.Visitor = false })
	}
	if err != nil {
		return err
	}
	if e.Later {
		for _, to := range e.To {
			if err := o.Roster.Expect(to.ID); err != nil {
				return err
			}
		}
	}
	var awaited []uint64
	for _, question := range o.Outcomes.awaited(e.sender.ID) {
		awaited = append(awaited, question.ID)
		if _, toAsker := e.Recipient(question.From); toAsker && question.Unread && e.ReplyTo == 0 {
			e.notices = append(e.notices, fmt.Sprintf("@%s still waits for the answer to message %d, which you have not read.", e.view.NameOf(store.Identity{ID: question.From}), question.ID))
		}
	}
	reachesSession := slices.ContainsFunc(e.To, func(to store.Recipient) bool { return !e.view.IsPerson(to.ID) })
	if reachesSession && e.Rights != api.Free && e.Origin == nil {
		if err := o.passAssigned(e, awaited); err != nil {
			return err
		}
	}
	return o.Store.AddAnswer(&e.Message, awaited)
}
