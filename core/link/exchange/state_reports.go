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
				report := c.reportOn(v, ref, state, f.message)
				report.Settled = state.IsFinal() && !f.isOwed
				reports = append(reports, report)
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

// reportOn puts a state into the form in which it crosses the link. m is zero for a message that was not stored.
func (c *connection) reportOn(v roster.View, ref string, state store.ReportedState, m store.Message) transport.StateReport {
	report := transport.StateReport{Ref: ref, State: state.State, Reason: state.Reason}
	if state.Reason == api.AwaitsName { // an earlier release would ignore that reason, and send the message for ever
		report.Reason, report.AwaitsName = api.NoRecipient, true
	}
	if m.Origin == nil || m.Origin.SentTo == m.To[0].ID {
		return report
	}
	if holder := v.ByID(m.To[0].ID); holder != nil && c.shares(holder) {
		report.Holder, report.HolderKind = transport.Identity(holder.Identity), holder.Kind
	}
	return report
}

// stateOf returns the state to report for a message from the other end. It leaves out what that end
// can tell by itself: a reply, and a session's end.
func (c *connection) stateOf(v roster.View, ref string, f *followed) (store.ReportedState, error) {
	wasLoaded := f.message.ID != 0
	if !wasLoaded {
		incoming, err := c.Store.Incoming(c.name, ref)
		if incoming.State == api.Declined || incoming.Reason == api.DeclinedHere { // its reason is for this machine alone
			return store.ReportedState{State: api.Declined}, err
		}
		if err == nil && incoming.Failed() {
			return incoming.ReportedState, nil
		}
		if err == nil {
			f.message, err = c.Store.Message(incoming.Message)
			f.message.Text = ""
			if isNotFound(err) { // a message is deleted only once it has been read, or has failed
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
	case api.Refused: // see applyTerms
		return store.ReportedState{State: api.Refused, Reason: api.NoRecipient}, err
	case api.Declined, api.Cancelled:
		if delivery.There == (store.ReportedState{State: api.Cancelled}) { // by its sender, and not by a person here
			return delivery.There, err
		}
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

func (c *connection) takeAwaited(list []transport.StateReport) error {
	list = list[:min(len(list), maxReports)]
	if err := c.takeCancels(list); err != nil {
		return err
	}
	for _, report := range list {
		if believed, ok := stateIn(report); ok && !report.Cancel {
			c.reports.ask(report.Ref, believed)
		}
	}
	roster.Sleep(c.ctx, cardInterval)
	return nil
}
