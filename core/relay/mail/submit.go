package mail

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/frame"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
)

// ErrUnreached is in the chain of a refusal whose recipient could not be found or reached.
var ErrUnreached = errors.New("the recipient was not reached")

// Office stores the messages that agents send, and gives them to the agents that read them.
type Office struct {
	Store    *store.Store
	Roster   *roster.Roster
	Gate     Gate
	Links    Links
	Outcomes *Tracker // knows which questions have a sender waiting

	sends       sendCounter
	loopNotices sync.Map // by session: the latest message that it had received when the loop limit stopped it
}

// Draft is a message as its sender wrote it: a post if it has a Channel, or else a direct message.
type Draft struct {
	Text  string
	Files []store.File
	FYI   bool   // wake nobody
	Label string // what a script in the sender's session gave with --as

	To      string // an address as it was typed, or several with commas between
	Ask     bool   // the sender wants an answer
	Waits   bool   // the sender is going to wait for the answer
	Purpose api.Purpose
	ReplyTo uint64
	Later   bool // keep it for a session's resume

	Broadcast bool // the receipt is to list the recipients that were skipped

	Automatic bool // the text closed the sender's turn, and the relay is sending it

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
	if draft.FYI && (draft.Ask || draft.Waits || draft.Purpose == api.PurposeProgress) {
		return api.Receipt{}, problem.BadRequest("a message that wakes nobody can neither ask nor report progress")
	}
	rights := api.Free
	if sender.IsSession() {
		now, err := o.Roster.Rescan(sender)
		if err != nil {
			return api.Receipt{}, err
		}
		rights = now.Rights
	}
	s, err := o.address(sender, draft)
	if err != nil {
		return api.Receipt{}, err
	}
	if draft.Broadcast && len(s.To) == 0 && s.Channel == "" { // nothing is stored, and each recipient has a refusal of their own
		return api.Receipt{From: sender.Name, To: []string{}, Skipped: s.skipped}, nil
	}
	s.Rights = rights
	return o.accept(s)
}

// Receive is Submit for a message from another machine, whose recipient the exchange has already
// found. The message is kept for a session that ended while it was on its way.
func (o *Office) Receive(v roster.View, m store.Message, sender, recipient roster.Agent) error {
	s, err := o.addressIncoming(v, m, sender, recipient)
	if err != nil {
		return err
	}
	if _, err = o.accept(s); err == nil && m.Later {
		o.Roster.PassOnKept() // its role may have got a new holder while it was on its way
	}
	return err
}

// ReceiveHeld is Receive for a message that the link's terms hold for a person's approval.
func (o *Office) ReceiveHeld(v roster.View, m store.Message, sender, recipient roster.Agent) error {
	s, err := o.addressIncoming(v, m, sender, recipient)
	if err != nil {
		return err
	}
	notice, err := o.Gate.holdNotice(sender.ID, recipient.Name)
	if err != nil {
		return err
	}
	s.Sent = time.Now().UTC()
	s.Chain = 0 // a person decides on it, which starts the count again
	return o.Store.AddHeld(&s.Message, notice)
}

// accept stores a message that has been addressed, if the limits allow it, and returns its receipt.
func (o *Office) accept(s *submission) (_ api.Receipt, err error) {
	if err := o.checkLoopLimit(s); err != nil {
		return api.Receipt{}, err
	}
	if err := o.save(s); err != nil {
		return api.Receipt{}, err
	}
	s.notices = append(o.holdForRecipients(s), s.notices...)
	s.notices = append(s.notices, o.progressHint(s)...)
	receipt := api.Receipt{ID: s.ID, From: s.sender.Name, To: []string{}, Notices: s.notices[:min(len(s.notices), maxNotices)]}
	receipt.Skipped = s.skipped
	for _, to := range s.To {
		receipt.To = append(receipt.To, to.Name)
	}
	return receipt, nil
}

// address finds the recipients of a draft. If one was not found or seems to have died, it scans for
// sessions again and makes a second try.
func (o *Office) address(sender roster.Agent, draft Draft) (*submission, error) {
	v, err := o.Roster.Look()
	if err != nil {
		return nil, err
	}
	isShared := func(link string) bool { return o.Links.Shares(sender, link) }
	v.MayListLink = isShared
	s, err := o.addressIn(v, sender, draft)
	if !s.unreached {
		return s, err
	}
	if v, err = o.Roster.LookAfresh(); err != nil {
		return nil, err
	}
	v.MayListLink = isShared
	s, err = o.addressIn(v, sender, draft)
	if err != nil && s.unreached {
		return nil, fmt.Errorf("%w: %w", ErrUnreached, err)
	}
	return s, err
}

// save applies the rate limit, and stores the message together with its effect on the questions that
// its sender owes an answer.
func (o *Office) save(s *submission) (err error) {
	s.Sent = time.Now().UTC()
	switch {
	case s.sender.IsSession():
		err = o.sends.allow(s.Message)
	case s.sender.Visitor:
		err = o.Roster.Edit(s.sender.ID, func(agent *roster.Agent) { agent.Visitor = false })
	}
	if err != nil {
		return err
	}
	if s.Later {
		for _, to := range s.To {
			if err := o.Roster.MarkExpected(to.ID); err != nil {
				return err
			}
		}
	}
	var awaited []uint64
	for _, question := range o.Outcomes.awaited(s.sender.ID) {
		awaited = append(awaited, question.ID)
		if _, toAsker := s.Recipient(question.From); toAsker && question.Unread && s.ReplyTo == 0 {
			s.notices = append(s.notices, fmt.Sprintf("@%s still waits for the answer to message %d, which you have not read.", s.view.NameOf(store.Identity{ID: question.From}), question.ID))
		}
	}
	reachesSession := slices.ContainsFunc(s.To, func(to store.Recipient) bool { return !s.view.IsPerson(to.ID) })
	if reachesSession && s.Rights != api.Free && s.Origin == nil {
		if err := o.exemptAssigned(s, awaited); err != nil {
			return err
		}
	}
	return o.Store.AddSent(&s.Message, awaited)
}

// progressHint tells a session that asks a question, while it owes an answer itself, how to keep that
// asker informed. The introduction leaves this out, as most sessions never need it.
func (o *Office) progressHint(s *submission) []string {
	if !s.Ask || !s.sender.IsSession() || s.Origin != nil {
		return nil
	}
	owed, _ := o.Store.Owed() // a hint can be left out
	for _, question := range owed {
		if question.To == s.sender.ID {
			return []string{frame.ProgressHint(s.view.Speller(s.sender), s.view.NameOf(store.Identity{ID: question.From}), question.ID)}
		}
	}
	return nil
}
