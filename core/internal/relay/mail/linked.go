package mail

import (
	"agentrelay.invalid/relay/core/internal/relay/roster"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

// Receive is Submit for a message from another machine, whose link has found the recipient and
// let it in. It is kept for a session that has ended while it was on its way.
func (o *Office) Receive(v roster.View, sender, recipient roster.Member, m store.Message) (wire.Receipt, error) {
	m.From = sender.Party
	m.To = nil
	e := &envelope{Message: m, view: v, sender: sender}
	e.parent, _ = o.Store.Message(m.ReplyTo) // there may be none, or it has expired
	if err := o.addRecipient(e, recipient, ""); err != nil {
		return wire.Receipt{}, err
	}
	return o.accept(e)
}

// crossLink refuses a recipient on another machine whom the sender may not reach.
func (o *Office) crossLink(e *envelope, recipient roster.Member) error {
	if recipient.Link() == "" {
		return nil
	}
	notice, err := o.Crossing(e.sender, recipient.Link())
	if notice != "" {
		e.notices = append(e.notices, notice)
	}
	return err
}
