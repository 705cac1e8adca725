package exchange

import (
	"slices"

	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
)

// The other machine may give a message to another agent than the one it was sent to: a role's next
// holder, or after a rebuild, the new session of that name. The delivery here then follows it, so
// that its state and its answer are the holder's. A state report or the answer may be the first to say so.

// matchQuestion returns the id of the message that an incoming one replies to, if its recipient did
// write that to its sender. Otherwise it returns 0.
func (c *connection) matchQuestion(incoming transport.Message, sender, recipient roster.Agent) (uint64, error) {
	if !transport.IsID(incoming.ReplyTo) {
		return 0, nil
	}
	question, _ := c.Store.ByRef(incoming.ReplyTo) // it may have been deleted
	asked, wasAsked := c.recipientByRef(question, incoming.ReplyTo)
	if !wasAsked || question.From.ID != recipient.ID {
		return 0, nil
	}
	if asked.ID == sender.ID {
		return question.ID, nil
	}
	if first := c.Roster.ByID(asked.ID); first != nil && first.Live && first.Name != sender.Name {
		return 0, nil
	}
	if out, err := c.followTo(sender, store.DeliveryKey{To: asked.ID, ID: question.ID}); err != nil || out.To != sender.ID {
		return 0, err
	}
	return question.ID, nil
}

// recipientByRef returns the recipient on the other machine for whom a message has a ref.
func (c *connection) recipientByRef(m store.Message, ref string) (store.Recipient, bool) {
	for _, to := range m.To {
		if to.Ref == ref && to.Link() == c.name {
			return to, true
		}
	}
	return store.Recipient{}, false
}

// followTo moves a delivery to the agent that has the message there, and returns its key from then on.
func (c *connection) followTo(holder roster.Agent, out store.DeliveryKey) (store.DeliveryKey, error) {
	// Until a card lists the holder, it would seem to have ended, and a wait for its reply would fail.
	c.awaitCard(c.ctx, holder.ID, func(known *roster.Agent) bool { return known != nil })
	holder, err := c.remember(holder)
	if err != nil {
		return out, err
	}
	isMoved, err := c.Store.Reassign(out, holder.Identity)
	if isMoved {
		out.To = holder.ID
	}
	return out, err
}

// remember returns the roster's agent for one that the other end has named, and adds it if it is new.
func (c *connection) remember(claimed roster.Agent) (roster.Agent, error) {
	agent, err := c.Roster.AddLinkedSender(claimed)
	_, id := store.SplitID(agent.ID)
	if card, _ := c.theirLatest(); err != nil || agent.Live || card == nil || !slices.Contains(card.Unlisted, id) {
		return agent, err
	}
	return agent, c.updateState() // now that it has a name, the card's word that it runs counts
}
