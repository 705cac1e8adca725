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

// crossLink is Crossing for any recipient.
func (o *Office) crossLink(sender, recipient roster.Member) (notice string, err error) {
	if recipient.Link() == "" {
		return "", nil
	}
	return o.Crossing(sender, recipient.Link())
}
