package mail

import (
	"context"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/tools/tool"
)

// handOverTimeout is how long a receipt waits to be able to say that an idle session was told.
const handOverTimeout = 500 * time.Millisecond

// AddHandOvers adds to a receipt how the hand-over to each of its sessions went. It waits up to
// handOverTimeout for a hand-over that is about to happen.
func (t *Tracker) AddHandOvers(ctx context.Context, v roster.View, sender roster.Agent, receipt api.Receipt) api.Receipt {
	listener := t.Store.Events.Listen(func(e store.Event) bool { return e.Kind == store.Advanced && e.Message == receipt.ID })
	defer listener.Close()
	ctx, stop := context.WithTimeout(ctx, handOverTimeout)
	defer stop()
	v = t.Roster.Latest(v)
	receipt.HandOvers = map[string]api.HandOver{}
	for _, name := range receipt.To {
		recipient, err := v.Named(name)
		if err != nil || !recipient.IsSession() || recipient.ClaimedKind == api.Person {
			continue
		}
		result := handOverOf(v, recipient, sender.ID)
		if delivery, _ := t.Store.Delivery(recipient.ID, receipt.ID); delivery.Held {
			result = api.HandOverHeld
		} else if delivery.FYI && result != api.HandOverPaused && result != api.HandOverHeld {
			result = quietHandOver(v, recipient)
		}
		inbox, mayHold := recipient.Inbox.(tool.Holder)
		isDue := result == api.HandOverQueued && recipient.Link() == "" || result == api.HandOverBusy && mayHold
		handed := isDue && t.awaitHandOver(ctx, listener, recipient.ID, receipt.ID)
		if handed && result == api.HandOverQueued {
			result = api.HandOverDone
		}
		if handed && mayHold && inbox.AwaitHold(ctx) {
			result = api.HandOverHeld
			receipt.Notices = append(receipt.Notices, "@"+name+" holds it until it is approved in that session, whose permission mode changed after its last turn.")
		}
		receipt.HandOvers[name] = result
	}
	return receipt
}

// awaitHandOver reports whether a session has been handed a message's pointer.
func (t *Tracker) awaitHandOver(ctx context.Context, listener *store.Listener, session string, message uint64) bool {
	for {
		first, err := t.Store.FirstQueued(session)
		if err == nil && (first == 0 || first > message) {
			return true
		}
		// Behind an earlier pointer, it will not go at once.
		if first != message || !listener.Wait(ctx, 0) {
			return false
		}
	}
}

func handOverOf(v roster.View, recipient roster.Agent, sender string) api.HandOver {
	switch {
	case recipient.Paused, recipient.PausedThere:
		return api.HandOverPaused
	case v.WhyHeld(recipient, sender) != "":
		return api.HandOverHeld
	case v.CannotBeWoken(recipient):
		return api.HandOverNeedsPrompt
	case recipient.Status == api.StatusWaiting:
		return api.HandOverAtPrompt
	case recipient.Status == api.StatusBusy:
		return api.HandOverBusy
	}
	return api.HandOverQueued
}
