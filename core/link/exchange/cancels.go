package exchange

import (
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/relay/store"
)

// A cancel crosses in the list of awaited messages, which the server keeps and each connection
// publishes again. So it outlasts any outage, and stays until a state report says that it is settled.

// takeCancels obeys at every level of the link, since the other end only takes back what it sent.
func (c *connection) takeCancels(awaited []transport.StateReport) error {
	var stored, unheard []string
	for _, report := range awaited {
		if !report.Cancel || !transport.IsID(report.Ref) {
			continue
		}
		if _, err := c.Store.Incoming(c.name, report.Ref); isNotFound(err) {
			unheard = append(unheard, report.Ref)
		} else {
			stored = append(stored, report.Ref)
		}
	}
	if err := c.obeyCancels(stored); err != nil || len(unheard) == 0 {
		return err
	}
	// Each of the others leaves a record in the store, so it counts as the message that it stands for.
	if err := c.messageRate.WaitN(c.ctx, len(unheard)); err != nil {
		return err
	}
	return c.obeyCancels(unheard)
}

func (c *connection) obeyCancels(refs []string) error {
	if len(refs) == 0 {
		return nil
	}
	err := c.retryUntilStored(func() error {
		c.admitting.Lock()
		defer c.admitting.Unlock()
		return c.Store.CancelIncoming(c.name, refs)
	})
	for _, ref := range refs {
		c.reports.ask(ref, store.ReportedState{})
	}
	return err
}

// confirmedCancel returns the state to store for a report that a message is cancelled. It does not
// believe that of a message that nobody here has cancelled.
func (c *connection) confirmedCancel(out store.DeliveryKey, reported store.ReportedState) (_ store.ReportedState, isBelieved bool) {
	delivery, err := c.Store.Delivery(out.To, out.ID)
	if reported.Reason == api.LostThere && delivery.There.State != "" { // that machine once had it, and has been rebuilt since
		return store.ReportedState{State: api.Unknown, Reason: api.LostThere}, err == nil
	}
	return store.ReportedState{State: api.Cancelled}, err == nil && delivery.Closed
}
