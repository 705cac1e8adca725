package exchange

import (
	"slices"
	"sync"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
)

const (
	// maxReports is how many go in one batch, or in one list of those that are awaited.
	maxReports = 1000
	// maxFollowed bounds the messages whose changes are reported without being asked for again.
	maxFollowed = 10 * maxReports

	// reportDelay lets a pointer be handed over before the disk is busy with its state report, and
	// makes one batch of the changes that come together.
	reportDelay = 20 * time.Millisecond
	// awaitedDelay avoids publishing a new list for each message that is read at once.
	awaitedDelay = 2 * time.Second
)

// reportRequests holds the messages from the other end whose state that end has asked to be told.
type reportRequests struct {
	news *store.Listener

	mu    sync.Mutex
	asked map[string]store.ReportedState // by ref: what the other end believes; zero for nothing
}

// ask requests a report on a message, unless its state is what the other end already believes.
func (r *reportRequests) ask(ref string, believed store.ReportedState) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.asked[ref] = believed
	r.news.Wake()
}

func (r *reportRequests) take() map[string]store.ReportedState {
	r.mu.Lock()
	defer r.mu.Unlock()
	asked := r.asked
	r.asked = map[string]store.ReportedState{}
	return asked
}

// followed is a message that has been reported, and may yet change.
type followed struct {
	told    store.ReportedState
	isOwed  bool          // this end may yet give up on its answer, which is reported as read with the reason TurnEnded
	message store.Message // without its text; zero until it has been loaded from the store
}

// report sends a state report whenever one of the other end's messages changes its state.
func (c *connection) report() error {
	following := map[string]*followed{}
	for c.reports.news.Wait(c.ctx, 0) && roster.Sleep(c.ctx, reportDelay) {
		news, asked := c.reports.news.Take(), c.reports.take()
		for ref, believed := range asked {
			if following[ref] == nil {
				following[ref] = &followed{}
			}
			following[ref].told = believed
		}
		if len(following) == 0 {
			continue
		}
		v, err := c.Roster.Look()
		if err != nil {
			return err
		}
		var reports []transport.StateReport
		for ref, f := range following {
			if _, isAsked := asked[ref]; !isAsked && (f.message.ID == 0 || !news.Concerns(f.message.To[0].ID, f.message.ID)) {
				continue
			}
			state, err := c.stateOf(v, ref, f)
			if err != nil {
				return err
			}
			if state != f.told {
				f.told = state
				reports = append(reports, transport.StateReport{Ref: ref, State: state.State, Reason: state.Reason})
			}
			if state.IsFinal() && !f.isOwed || len(following) > maxFollowed {
				delete(following, ref)
			}
		}
		for batch := range slices.Chunk(reports, maxReports) {
			if err := c.conn.SendStateReports(batch); err != nil {
				return err
			}
		}
	}
	return nil
}

// stateOf returns the state to report for a message from the other end. It leaves out what that end
// can tell by itself: a reply, and a session's end.
func (c *connection) stateOf(v roster.View, ref string, f *followed) (store.ReportedState, error) {
	wasLoaded := f.message.ID != 0
	if !wasLoaded {
		incoming, err := c.Store.Incoming(c.name, ref)
		if err == nil && incoming.Message == 0 {
			return incoming.ReportedState, nil
		}
		if err == nil {
			f.message, err = c.Store.Message(incoming.Message)
			f.message.Text = ""
			if isNotFound(err) { // only a message that has been read is ever deleted
				return store.ReportedState{State: api.Read}, nil
			}
		}
		if isNotFound(err) {
			return store.ReportedState{State: api.Refused, Reason: api.LostThere}, nil
		}
		if err != nil {
			return store.ReportedState{}, err
		}
	}
	summary, err := c.Outcomes.StateOf(v, f.message)
	delivery, deliveryErr := c.Store.Delivery(f.message.To[0].ID, f.message.ID)
	f.isOwed = delivery.Owed || delivery.Unread && delivery.WantsAnswer
	if isNotFound(deliveryErr) && wasLoaded {
		f.message = store.Message{} // it has passed to a role's next holder, or expired
		return c.stateOf(v, ref, f)
	}
	switch summary.State {
	case api.Refused: // see withdrawUnshared
		return store.ReportedState{State: api.Refused, Reason: api.NoRecipient}, err
	case api.Declined:
		return store.ReportedState{State: api.Declined}, err
	case api.Read, api.Replied:
		if delivery.Unanswered && delivery.Reply == 0 {
			return store.ReportedState{State: api.Read, Reason: api.TurnEnded}, err
		}
		return store.ReportedState{State: api.Read}, err
	case api.Unread:
		return store.ReportedState{State: api.Unread}, err
	case api.Queued, api.Kept, api.Ended:
		return store.ReportedState{State: api.Queued}, err
	}
	if summary.Held != "" {
		return store.ReportedState{State: api.Held, Reason: api.ForApproval}, err
	}
	return store.ReportedState{State: api.Held, Reason: api.ForSetting}, err
}

// takeStateReports believes the other end only about messages that were sent to it.
func (c *connection) takeStateReports(reports []transport.StateReport) error {
	states := map[store.DeliveryKey]store.ReportedState{}
	for _, report := range reports[:min(len(reports), maxReports)] {
		state, ok := stateIn(report)
		if !ok {
			continue
		}
		m, err := c.Store.ByRef(report.Ref)
		if err != nil && !isNotFound(err) {
			return err
		}
		if state.Reason == api.LostThere && c.isUnshared(m.From.ID) { // enqueue kept it back
			state.Reason = api.NotShared
		}
		for _, to := range m.To {
			if to.Ref == report.Ref && to.Link() == c.name {
				states[store.DeliveryKey{To: to.ID, ID: m.ID}] = state
			}
		}
	}
	return c.retryUntilStored(func() error { return c.Store.NoteReportedStates(states) })
}

func stateIn(report transport.StateReport) (store.ReportedState, bool) {
	switch report.State {
	case api.Read:
		if report.Reason != api.TurnEnded {
			report.Reason = ""
		}
		return store.ReportedState{State: api.Read, Reason: report.Reason}, transport.IsID(report.Ref)
	case api.Queued, api.Unread, api.Declined:
		return store.ReportedState{State: report.State}, transport.IsID(report.Ref)
	case api.Held, api.Refused:
		return store.ReportedState{State: report.State, Reason: report.Reason}, transport.IsID(report.Ref) && report.Reason.Clause() != ""
	}
	return store.ReportedState{}, false
}

func (c *connection) takeAwaited(list []transport.StateReport) error {
	for _, report := range list[:min(len(list), maxReports)] {
		if believed, ok := stateIn(report); ok {
			c.reports.ask(report.Ref, believed)
		}
	}
	roster.Sleep(c.ctx, cardInterval)
	return nil
}

// publishAwaited publishes the states that this end last heard for its unread messages there. The other
// end sends a state report for each state that is out of date, which makes up for lost state reports.
func (c *connection) publishAwaited() error {
	news := c.Store.Events.Listen(c.isOutgoing)
	defer news.Close()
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
		if !news.Wait(c.ctx, 0) || !roster.Sleep(c.ctx, awaitedDelay) {
			return nil
		}
	}
}

func (c *connection) awaited(refs map[store.DeliveryKey]string) (list []transport.StateReport, err error) {
	unread, err := c.Store.UnreadThere(c.name)
	for _, out := range slices.Backward(unread) {
		delivery, err := c.Store.Delivery(out.To, out.ID)
		if err != nil || delivery.Queued {
			continue // expired, or not yet stored there
		}
		if refs[out] == "" {
			m, _ := c.Store.Message(out.ID) // if it has just expired, the other end skips the empty ref
			to, _ := m.Recipient(out.To)
			refs[out] = to.Ref
		}
		list = append(list, transport.StateReport{Ref: refs[out], State: delivery.There.State, Reason: delivery.There.Reason})
		if len(list) == maxReports {
			break
		}
	}
	return list, err
}
