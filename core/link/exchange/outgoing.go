package exchange

import (
	"cmp"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/relay/store"
)

// sendUntilClosed is send, after which it notes that no later message can have crossed.
func (c *connection) sendUntilClosed() error {
	err := c.send()
	_ = c.Store.SetSending(c.name, false) // at worst such a message ends as unknown, and not as refused
	return err
}

// passOrHold is the last step before a message is offered to the other end. It checks rights here, where
// the sender's are known for certain. If this end has not heard the recipient's rights, the other end's
// own check decides.
func (c *connection) passOrHold(out store.DeliveryKey) (passes bool, _ store.Pass, _ error) {
	if err := c.Store.SetSending(c.name, true); err != nil {
		return false, "", err
	}
	delivery, err := c.Store.Delivery(out.To, out.ID)
	recipient := c.Roster.ByID(out.To)
	if err != nil || recipient == nil || delivery.Closed {
		return !delivery.IsWithheld() && !delivery.Closed, delivery.Pass, err
	}
	if delivery.Rights != api.Free && c.Gate.IsExempt(*recipient, delivery) {
		return true, cmp.Or(delivery.Pass, store.Approved), nil // with no pass of its own, by an approved pair
	}
	if !recipient.HasCurrentStatus() {
		return !delivery.IsWithheld(), "", nil
	}
	passes, err = c.Gate.PassOrHold(*recipient, delivery)
	return passes, "", err
}

func (c *connection) toTransport(m store.Message, recipient string) transport.Message {
	to, _ := m.Recipient(recipient)
	_, id := store.SplitID(to.ID)
	outgoing := transport.Message{
		Ref: to.Ref, From: transport.Identity(m.From), FromKind: "session", To: transport.Identity{ID: id, Name: strings.TrimSuffix(to.Name, "@"+c.name)},
		ReplyTo: c.questionOf(m), Chain: m.Chain, Later: m.Later, Ask: m.Ask, Progress: m.Purpose == api.PurposeProgress,
		FYI: m.FYI, Waits: m.Waits, Automatic: m.Automatic, Rights: m.Rights, Age: time.Since(m.Sent), Text: m.Text,
	}
	if sender := c.Roster.ByID(m.From.ID); sender != nil {
		outgoing.FromKind = sender.Kind
	}
	for _, file := range m.Files {
		outgoing.Files = append(outgoing.Files, file.Name)
	}
	return outgoing
}

// questionOf returns the other end's ref for the message that one answers or names, or "".
func (c *connection) questionOf(m store.Message) string {
	id := m.ReplyTo
	if id == 0 {
		recent, _ := c.Store.Recent(m.From.ID, time.Time{}) // at worst it goes as no answer
		for _, delivery := range recent {
			if delivery.Reply == m.ID || delivery.Progress == m.ID {
				id = delivery.ID
			}
		}
	}
	question, err := c.Store.Message(id)
	if err != nil || question.Origin == nil || question.Origin.Link != c.name {
		return ""
	}
	return question.Origin.Ref
}
