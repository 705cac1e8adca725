package exchange

import (
	"cmp"
	"slices"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/relay/store"
)

// awaitedDelay avoids publishing a new list for each message that is read at once.
const awaitedDelay = 2 * time.Second

// takeStateReports believes the other end only about messages that were sent to it.
func (c *connection) takeStateReports(reports []transport.StateReport) error {
	return c.retryUntilStored(func() error { return c.noteStateReports(reports) })
}

func (c *connection) noteStateReports(reports []transport.StateReport) error {
	states := map[store.DeliveryKey]store.ReportedState{}
	var settled []store.DeliveryKey
	var settledDeleted []string
	isAnyKept := false
	for _, report := range reports[:min(len(reports), maxReports)] {
		state, ok := stateIn(report)
		if !ok {
			continue
		}
		m, err := c.Store.ByRef(report.Ref)
		if err != nil && !isNotFound(err) {
			return err
		}
		if isNotFound(err) && report.Settled {
			settledDeleted = append(settledDeleted, report.Ref)
		}
		to, isOurs := c.recipientByRef(m, report.Ref)
		if !isOurs {
			continue
		}
		out := store.DeliveryKey{To: to.ID, ID: m.ID}
		if holder, ok := linkedAgent(c.name, report.Holder, report.HolderKind); ok && holder.ID != to.ID {
			if out, err = c.followTo(holder, out); err != nil {
				return err
			}
		}
		if report.Settled {
			settled = append(settled, out)
		}
		switch {
		case state.State == api.Cancelled:
			if state, ok = c.confirmedCancel(out, state); !ok {
				continue
			}
		case state.Reason == api.LostThere && c.isUnshared(m.From.ID): // enqueue kept it back
			state.Reason = api.NotShared
		case state.Reason == api.LostThere: // it may have been read before that machine was rebuilt
			state.State = api.Unknown
		case state.Reason == api.NoRecipient && report.AwaitsName:
			state = store.ReportedState{State: api.Kept}
			if err := c.Roster.MarkExpected(out.To); err != nil {
				return err
			}
			isAnyKept = true
		}
		states[out] = state
	}
	if err := c.Store.NoteReportedStates(states); err != nil {
		return err
	}
	if err := c.Store.ConfirmDeletedCancels(c.name, settledDeleted); err != nil {
		return err
	}
	if err := c.Store.ConfirmCancels(settled); err != nil || !isAnyKept {
		return err
	}
	c.Roster.PassOnKept() // the name may have a new holder already
	return nil
}

func stateIn(report transport.StateReport) (store.ReportedState, bool) {
	switch report.State {
	case api.Read:
		if report.Reason != api.TurnEnded {
			report.Reason = ""
		}
		return store.ReportedState{State: api.Read, Reason: report.Reason}, transport.IsID(report.Ref)
	case api.Cancelled:
		if report.Reason != api.LostThere {
			report.Reason = ""
		}
		return store.ReportedState{State: api.Cancelled, Reason: report.Reason}, transport.IsID(report.Ref)
	case api.Queued, api.Unread, api.Declined:
		return store.ReportedState{State: report.State}, transport.IsID(report.Ref)
	case api.Held, api.Refused:
		return store.ReportedState{State: report.State, Reason: report.Reason}, transport.IsID(report.Ref) && report.Reason.Clause() != ""
	}
	return store.ReportedState{}, false
}

// publishAwaited publishes the states that this end last heard for its messages there. The other
// end sends a state report for each state that is out of date, which makes up for lost state reports.
func (c *connection) publishAwaited() error {
	news := c.Store.Events.Listen(c.isOutgoing)
	defer news.Close()
	cancels := c.Store.Events.Listen(func(e store.Event) bool { return e.Kind == store.Cancelling && c.isOutgoing(e) })
	defer cancels.Close()
	var last []transport.StateReport
	refs := map[store.DeliveryKey]string{} // a cache, which avoids loading each message again
	for isFirst := true; ; isFirst = false {
		list, err := c.awaited(refs)
		if err != nil {
			return err
		}
		if isFirst || !slices.Equal(list, last) {
			if err := c.conn.PutAwaited(list); err != nil {
				return err
			}
			last = list
		}
		if len(list) == 0 {
			clear(refs)
		}
		if !news.Wait(c.ctx, 0) {
			return nil
		}
		cancels.Wait(c.ctx, awaitedDelay) // a cancel races with the read, and cannot wait
	}
}

// awaited lists the messages whose state there can still change. A question that has been read is among
// them until it is answered, since the other end may yet give up on the answer. Those that are being
// cancelled come first.
func (c *connection) awaited(refs map[store.DeliveryKey]string) (list []transport.StateReport, _ error) {
	deliveries, err := c.Store.Cancelling(c.name)
	if err != nil {
		return nil, err
	}
	deleted, err := c.Store.CancellingDeleted(c.name) // after Cancelling, so that one which is deleted meanwhile is not missed
	if err != nil {
		return nil, err
	}
	for _, ref := range deleted[:min(len(deleted), maxReports)] {
		list = append(list, transport.StateReport{Ref: ref, State: api.Queued, Cancel: true})
	}
	for _, out := range c.Outcomes.Awaited() { // the store has no list of the questions that were sent with --wait
		delivery, err := c.Store.Delivery(out.To, out.ID)
		if over, _ := store.SplitID(out.To); err == nil && over == c.name && !delivery.Unread && !delivery.Asked && delivery.MayChangeThere() {
			deliveries = append(deliveries, delivery)
		}
	}
	stored, err := c.Store.AwaitedThere(c.name, maxReports)
	deliveries = append(deliveries, stored...)
	for _, delivery := range deliveries[:min(len(deliveries), maxReports-len(list))] {
		out := delivery.DeliveryKey
		if refs[out] == "" {
			m, _ := c.Store.Message(out.ID) // if it has just expired, the other end skips the empty ref
			to, _ := m.Recipient(out.To)
			refs[out] = to.Ref
		}
		list = append(list, transport.StateReport{Ref: refs[out], State: cmp.Or(delivery.There.State, api.Queued), Reason: delivery.There.Reason, Cancel: delivery.Closed})
	}
	return list, err
}
